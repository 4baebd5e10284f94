package io.fleetwatch.producers.fleets;

import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The windows of one fleet's latest runs. */
public final class RunBook {
  private static final int MOST_RUNS = 1000;

  /** A time that a later mark may correct. */
  private record Marked(Instant time, Instant markedAt) {
    static Marked merge(Marked known, @Nullable Instant time, Instant markedAt) {
      return time == null || markedAt.isBefore(known.markedAt) ? known : new Marked(time, markedAt);
    }
  }

  private record Window(String id, Marked start, Marked end, boolean hasSlo, Instant lastMarked) {}

  private static final Marked NOT_YET = new Marked(Instant.MAX, Instant.MIN);

  private final Map<String, Window> windows = new HashMap<>();

  synchronized void remember(RunReport report) {
    Instant at = report.getObservedAt();
    for (Run run : report.getRuns()) {
      String id = run.getRunId();
      Window known = windows.getOrDefault(id, new Window(id, NOT_YET, NOT_YET, false, at));
      windows.put(
          id,
          new Window(
              id,
              Marked.merge(known.start(), run.getStart(), at),
              Marked.merge(known.end(), run.getEnd(), at),
              known.hasSlo() || run.getSloSeconds() != null,
              at));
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
    return latestStartedBy(time).filter(run -> time.isBefore(run.end().time())).map(Window::id);
  }

  /** From start to end, the runs that set their own SLO and cover any of the time between two. */
  public synchronized Map<Instant, Instant> withSloBetween(Instant from, Instant to) {
    Map<Instant, Instant> runs = new HashMap<>();
    Instant earliest = latestStartedBy(from).map(run -> run.start().time()).orElse(from);
    for (Window run : windows.values()) {
      Instant start = run.start().time();
      Instant end = run.end().time();
      if (run.hasSlo() && end.isAfter(from) && !start.isBefore(earliest) && !start.isAfter(to)) {
        runs.put(start, end);
      }
    }
    return runs;
  }

  private Optional<Window> latestStartedBy(Instant time) {
    return windows.values().stream()
        .filter(run -> !run.start().time().isAfter(time))
        .max(Comparator.comparing((Window run) -> run.start().time()).thenComparing(Window::id));
  }
}
