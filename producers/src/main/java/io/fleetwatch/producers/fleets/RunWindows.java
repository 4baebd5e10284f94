package io.fleetwatch.producers.fleets;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.merge.RunMerge;
import io.fleetwatch.schemas.state.RunMarks;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The windows of one fleet's latest runs. */
public final class RunWindows {
  private static final int MOST_RUNS = 1000;

  /** A time that is not marked yet is taken to be for ever away. */
  private record Window(String id, RunMarks marks) {
    Instant start() {
      return requireNonNullElse(marks.getRun().getStart(), Instant.MAX);
    }

    Instant end() {
      return requireNonNullElse(marks.getRun().getEnd(), Instant.MAX);
    }

    boolean hasSlo() {
      return marks.getRun().getSloSeconds() != null;
    }

    Instant lastMarked() {
      return RunMerge.markedAt(marks);
    }
  }

  private final Map<String, Window> windows = new HashMap<>();

  synchronized void remember(RunReport report) {
    Instant at = report.getObservedAt();
    for (Run run : report.getRuns()) {
      windows.compute(
          run.getRunId(),
          (id, known) ->
              new Window(id, RunMerge.with(known == null ? null : known.marks(), run, at)));
      if (windows.size() > MOST_RUNS) {
        windows.values().stream()
            .min(Comparator.comparing(Window::lastMarked))
            .ifPresent(oldest -> windows.remove(oldest.id()));
      }
    }
  }

  /**
   * The run whose {@code [start, end)} holds the time. One left open ends where the next starts.
   */
  public synchronized Optional<String> runAt(Instant time) {
    return latestStartedBy(time).filter(run -> time.isBefore(run.end())).map(Window::id);
  }

  /** From start to end, the runs that set their own SLO and cover any of the time between two. */
  public synchronized Map<Instant, Instant> withSloBetween(Instant from, Instant to) {
    Map<Instant, Instant> runs = new HashMap<>();
    Instant earliest = latestStartedBy(from).map(Window::start).orElse(from);
    for (Window run : windows.values()) {
      Instant start = run.start();
      Instant end = run.end();
      if (run.hasSlo() && end.isAfter(from) && !start.isBefore(earliest) && !start.isAfter(to)) {
        runs.put(start, end);
      }
    }
    return runs;
  }

  private Optional<Window> latestStartedBy(Instant time) {
    return windows.values().stream()
        .filter(run -> !run.start().isAfter(time))
        .max(Comparator.comparing(Window::start).thenComparing(Window::id));
  }
}
