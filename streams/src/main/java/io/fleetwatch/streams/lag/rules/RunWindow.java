package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.fleets.Run;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stretch {@code [start, end)} that a run covers. It stops where the next run starts.
 *
 * @param overlaps another run whose declared window overlaps this one's
 */
record RunWindow(Run run, Instant start, Instant end, @Nullable String overlaps) {
  /** A script that died leaves a run without an end, which must not cover the fleet for ever. */
  static final Duration LONGEST_UNENDED = Duration.ofDays(1);

  /** The runs that cover any of {@code [from, to)}, in order. */
  static List<RunWindow> between(Timeline timeline, Instant from, Instant to) {
    Run covering = timeline.before(FactKind.RUN, from);
    Instant first = covering == null ? from : startOf(covering);
    List<Run> runs = timeline.between(FactKind.RUN, first, to);
    List<RunWindow> windows = new ArrayList<>();
    Run previous = timeline.before(FactKind.RUN, first);
    for (int i = 0; i < runs.size(); i++) {
      Run next = i + 1 < runs.size() ? runs.get(i + 1) : timeline.from(FactKind.RUN, to);
      RunWindow window = of(previous, runs.get(i), next);
      if (window.end.isAfter(from) || !window.start.isBefore(from)) {
        windows.add(window);
      }
      previous = runs.get(i);
    }
    return windows;
  }

  /** The spike, unless marks that contradict each other put it outside the run. */
  @Nullable Instant spike() {
    Instant spike = run.getSpike();
    return spike != null && !spike.isBefore(start) && spike.isBefore(end) ? spike : null;
  }

  boolean hasEnded(Progress progress) {
    return run.getEnd() != null && !end.isAfter(progress.present());
  }

  boolean isSettled(Progress progress) {
    return !progress.complete().isBefore(end.plus(DesiredCounts.CLOCK_SKEW));
  }

  private static RunWindow of(@Nullable Run previous, Run run, @Nullable Run next) {
    Instant start = startOf(run);
    Instant end = run.getEnd() == null ? start.plus(LONGEST_UNENDED) : run.getEnd();
    String overlaps = null;
    if (previous != null && overlap(previous, run)) {
      overlaps = previous.getRunId();
    } else if (next != null && overlap(run, next)) {
      overlaps = next.getRunId();
    }
    end = next == null ? end : Instants.min(end, startOf(next));
    return new RunWindow(run, start, Instants.max(start, end), overlaps);
  }

  /** A run is on the timeline only once its start is known. */
  private static Instant startOf(Run run) {
    return requireNonNull(run.getStart());
  }

  private static boolean overlap(Run earlier, Run later) {
    return earlier.getEnd() != null && earlier.getEnd().isAfter(startOf(later));
  }
}
