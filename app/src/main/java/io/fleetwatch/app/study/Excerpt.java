package io.fleetwatch.app.study;

import io.fleetwatch.producers.recordings.PointKey;
import io.fleetwatch.producers.recordings.Poll;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.producers.recordings.Runs;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.RequestReport;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.merge.PollMerge;
import io.fleetwatch.schemas.merge.Versions;
import io.fleetwatch.schemas.state.Fact;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Collects from a fleet's reports the final state of each fact in and around some runs. */
final class Excerpt {
  /**
   * Enough for the baseline before a run, and for the poll that explains an activity at its end.
   */
  private static final Duration MARGIN = Duration.ofHours(1);

  private final FleetId fleet;
  private final List<Run> runs;
  private final NavigableMap<Instant, CapacityPoll> polls = new TreeMap<>();
  private final NavigableMap<Instant, FleetPolicy> policies = new TreeMap<>();
  private final NavigableMap<Instant, Fact> tallies = new TreeMap<>();
  private final Map<PointKey, Fact> points = new HashMap<>();
  private final Map<String, Fact> activities = new HashMap<>();
  private final Set<AlarmTransition> transitions = new HashSet<>();

  /** The runs have ended. */
  Excerpt(FleetId fleet, List<Run> runs) {
    this.fleet = fleet;
    this.runs = sorted(runs.stream(), Runs::start);
  }

  void add(CapacityReport report) {
    report.getPolls().stream()
        .filter(poll -> isNear(poll.getTime()))
        .forEach(poll -> polls.merge(poll.getTime(), poll, PollMerge::of));
    FleetPolicy policy = report.getPolicy();
    if (policy != null) {
      report.getPolls().stream()
          .map(CapacityPoll::getTime)
          .min(Comparator.naturalOrder())
          .ifPresent(from -> policy(from, policy));
    }
  }

  /** Pollers repeat the policy with every poll; away from the runs only its changes are kept. */
  private void policy(Instant from, FleetPolicy policy) {
    Map.Entry<Instant, FleetPolicy> before = policies.floorEntry(from);
    if (before == null || !before.getValue().equals(policy) || isNear(from)) {
      policies.put(from, policy);
    }
  }

  void add(RequestReport report) {
    report.getTallies().stream()
        .filter(tally -> isNear(tally.getTime()))
        .forEach(
            tally ->
                tallies.merge(
                    tally.getTime(),
                    new Fact(tally.getTime(), Instant.EPOCH, tally),
                    Excerpt::standing));
  }

  void add(MetricReport report) {
    for (MetricPoint point : report.getPoints()) {
      if (point.getSignal() != Signal.OTHER && isNear(point.getTime())) {
        points.merge(
            PointKey.of(point),
            new Fact(point.getTime(), report.getObservedAt(), point),
            Excerpt::standing);
      }
    }
  }

  void add(ActivityReport report) {
    for (Activity activity : report.getActivities()) {
      if (isNear(activity.getTime())) {
        activities.merge(
            activity.getActivityId(),
            new Fact(activity.getTime(), report.getObservedAt(), activity),
            Excerpt::standing);
      }
    }
    report.getAlarmTransitions().stream()
        .filter(change -> isNear(change.getTime()))
        .forEach(transitions::add);
  }

  Recording recording() {
    List<Poll> rows = new ArrayList<>();
    FleetPolicy stated = null;
    for (CapacityPoll poll : polls.values()) {
      Map.Entry<Instant, FleetPolicy> inForce = policies.floorEntry(poll.getTime());
      FleetPolicy changed =
          inForce == null || inForce.getValue().equals(stated) ? null : inForce.getValue();
      rows.add(new Poll(poll, changed));
      stated = changed == null ? stated : changed;
    }
    return new Recording(
        fleet,
        runs,
        rows,
        bodies(tallies, RequestTally.class).toList(),
        sorted(bodies(points, MetricPoint.class), MetricPoint::getTime),
        sorted(bodies(activities, Activity.class), Activity::getTime),
        sorted(transitions.stream(), AlarmTransition::getTime));
  }

  private static Fact standing(Fact known, Fact fresh) {
    return Versions.replaces(fresh, known) ? fresh : known;
  }

  private static <T> Stream<T> bodies(Map<?, Fact> facts, Class<T> type) {
    return facts.values().stream().map(Fact::getBody).map(type::cast);
  }

  private boolean isNear(Instant time) {
    return runs.stream()
        .anyMatch(
            run ->
                time.isAfter(Runs.start(run).minus(MARGIN))
                    && time.isBefore(Runs.end(run).plus(MARGIN)));
  }

  private static <T> List<T> sorted(Stream<T> facts, Function<T, Instant> time) {
    return facts.sorted(Comparator.comparing(time).thenComparing(T::toString)).toList();
  }
}
