package io.fleetwatch.producers.recordings;

import io.fleetwatch.schemas.fleets.Run;
import java.time.Instant;
import java.util.Objects;

/** What must hold of a run's times, whether it comes from a file or from marks. */
public final class Runs {
  private Runs() {}

  /** Throws {@link BadInput} unless start, spike and end, where known, come in that order. */
  public static void checkTimes(Run run) {
    Instant start = run.getStart();
    Instant spike = run.getSpike();
    Instant end = run.getEnd();
    if (start != null && end != null && !end.isAfter(start)) {
      throw new BadInput(
          "run %s ends at %s, %s its start at %s"
              .formatted(
                  run.getRunId(), end, end.equals(start) ? "the same time as" : "before", start));
    }
    if (spike != null && !covers(run, spike)) {
      throw new BadInput(
          "the spike at %s is outside run %s (%s)".formatted(spike, run.getRunId(), window(run)));
    }
  }

  /** A run that has not ended covers all later times. */
  public static boolean covers(Run run, Instant time) {
    return !time.isBefore(start(run)) && time.isBefore(end(run));
  }

  public static boolean overlap(Run one, Run other) {
    return start(one).isBefore(end(other)) && start(other).isBefore(end(one));
  }

  public static String window(Run run) {
    return run.getEnd() == null
        ? "open since " + run.getStart()
        : run.getStart() + " to " + run.getEnd();
  }

  public static Instant start(Run run) {
    return Objects.requireNonNullElse(run.getStart(), Instant.MIN);
  }

  public static Instant end(Run run) {
    return Objects.requireNonNullElse(run.getEnd(), Instant.MAX);
  }
}
