package io.fleetwatch.streams.lag.state;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.streams.lag.rules.FleetReport;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/**
 * Recognises reports that only say "still the same" about an episode that drags on. It decides how
 * soon a revision happens, never what the revision finds.
 */
final class RepeatedReports {
  /** Older facts are a backfill or a correction, and may change anything. */
  private static final Duration FRESH = Duration.ofMinutes(15);

  private RepeatedReports() {}

  /** To be asked before the report is merged. */
  static boolean isOne(FleetReport report, Fleet fleet, Instant now) {
    TrackedEpisode last = fleet.state().getLastEpisode();
    if (last == null || !last.getUntil().isAfter(now) || last.getEpisode().getRunId() != null) {
      return false;
    }
    Outcome outcome = last.getEpisode().getOutcome();
    return outcome != Outcome.OPEN
        && report.entries().stream()
            .allMatch(
                e -> e.time().plus(FRESH).isAfter(now) && repeats(e, fleet, last.getEpisode()));
  }

  private static boolean repeats(FleetReport.Entry entry, Fleet fleet, Episode episode) {
    FleetStatus status = fleet.state().getStatus();
    Object body = entry.fact().getBody();
    if (body instanceof CapacityPoll poll) {
      CapacityPoll last = status.getLastPoll();
      return last != null
          && Objects.equals(poll.getDesired(), last.getDesired())
          && Objects.equals(poll.getCurrent(), last.getCurrent())
          && poll.getReason() == last.getReason();
    } else if (body instanceof MetricPoint) {
      // Past the limit, or past the decision, a bucket can only end the episode, which is not
      // urgent.
      return episode.getOverLimit() || episode.getDecisionLagSeconds() != null;
    } else if (body instanceof Activity activity) {
      return episode.getOutcome() == Outcome.BLOCKED
          && activity.getStatus() == ActivityStatus.FAILED;
    }
    return body instanceof FleetPolicy policy && policy.equals(status.getPolicy());
  }
}
