package io.fleetwatch.producers.recordings;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that was recorded of one fleet, each list in order of time. */
public record Recording(
    FleetId fleet,
    List<Run> runs,
    List<Poll> polls,
    List<RequestTally> tallies,
    List<MetricPoint> points,
    List<Activity> activities,
    List<AlarmTransition> transitions) {

  /** The same facts, of the same fleet in another namespace, with these runs. */
  public Recording as(String namespace, List<Run> runs) {
    FleetId renamed = FleetId.newBuilder(fleet).setNamespace(namespace).build();
    return new Recording(renamed, runs, polls, tallies, points, activities, transitions);
  }

  /** The time of the earliest run, poll or bucket. AWS lists activities from weeks before those. */
  public Instant start() {
    return Stream.of(
            runs.stream().map(Runs::start),
            polls.stream().map(Poll::time),
            points.stream().map(MetricPoint::getTime))
        .flatMap(times -> times)
        .min(Comparator.naturalOrder())
        .orElseGet(this::end);
  }

  /** The last policy that a poll stated by then, or else the first that any did. */
  public @Nullable FleetPolicy policyAt(Instant time) {
    FleetPolicy inForce = null;
    for (Poll poll : polls) {
      if (inForce != null && poll.time().isAfter(time)) {
        break;
      }
      inForce = poll.policy() == null ? inForce : poll.policy();
    }
    return inForce;
  }

  /** The time of the latest fact. */
  public Instant end() {
    return Stream.of(
            runs.stream().map(Runs::end).filter(end -> end.isBefore(Instant.MAX)),
            polls.stream().map(Poll::time),
            tallies.stream().map(RequestTally::getTime),
            points.stream().map(point -> point.getTime().plusSeconds(point.getPeriodSeconds())),
            activities.stream().map(Activity::getTime),
            transitions.stream().map(AlarmTransition::getTime))
        .flatMap(times -> times)
        .max(Comparator.naturalOrder())
        .orElse(Instant.EPOCH);
  }
}
