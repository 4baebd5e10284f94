package io.fleetwatch.streams.replay;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.streams.lag.rules.CountChange;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.Need;
import io.fleetwatch.streams.lag.rules.Polls;
import io.fleetwatch.streams.lag.rules.Timeline;
import io.fleetwatch.streams.policies.DemandSeries;
import io.fleetwatch.streams.policies.ModelledFleet.Counts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a replay takes from a fleet's past.
 *
 * @param derived whether demand is load times the count, for want of the demand signal
 * @param start the counts when both they and the demand are first known
 * @param decisions the changes of the desired count after that, by anyone
 * @param polledThrough until when those are known
 * @param policy the latest that was recorded
 * @param provisioning the median time until a rise was in service, if any was
 */
public record RecordedFleet(
    DemandSeries demand,
    boolean derived,
    Counts start,
    List<CountChange> decisions,
    Instant polledThrough,
    @Nullable FleetPolicy policy,
    @Nullable Duration provisioning) {
  private static final Duration LONGEST = Duration.ofDays(100);

  /**
   * Reads a timeline.
   *
   * @throws IllegalArgumentException if it can't be replayed, with what to add
   */
  public static RecordedFleet of(Timeline timeline, boolean externalScaler) {
    List<CapacityPoll> polls =
        timeline.between(FactKind.POLL, Instants.BEGINNING, Instants.FOREVER).stream()
            .filter(poll -> poll.getDesired() != null || poll.getCurrent() != null)
            .toList();
    if (polls.isEmpty()) {
      throw new IllegalArgumentException(
          "It has no count to start from. Add a table with the columns time, resource, desired and current.");
    }
    List<DemandSeries.Bucket> measured = buckets(timeline, FactKind.DEMAND);
    List<DemandSeries.Bucket> buckets =
        measured.isEmpty() ? buckets(timeline, FactKind.LOAD) : measured;
    if (buckets.isEmpty()) {
      throw new IllegalArgumentException(
          "It has no demand. Record the demand signal, or the load signal with counts for the same times.");
    }
    DemandSeries demand = new DemandSeries(buckets, Need.LONGEST_GAP);
    Instant from = Instants.max(demand.start(), polls.get(0).getTime());
    if (!from.isBefore(demand.end())) {
      throw new IllegalArgumentException(
          "Its demand ends before its first count. Check their time zones.");
    } else if (from.plus(LONGEST).isBefore(demand.end())) {
      throw new IllegalArgumentException(
          "It runs from %s to %s, and a replay stops at %d days."
              .formatted(from, demand.end(), LONGEST.toDays()));
    }
    return new RecordedFleet(
        demand,
        measured.isEmpty(),
        start(polls, from),
        CountChange.between(timeline, from.plusMillis(1), demand.end(), externalScaler),
        polls.get(polls.size() - 1).getTime(),
        timeline.policyAt(demand.end()),
        provisioning(polls).orElse(null));
  }

  /** The load threshold, unless it is that of an alarm on something running out. */
  public @Nullable Double threshold() {
    Double threshold = policy == null ? null : policy.getLoadThreshold();
    return threshold != null && threshold > 0 ? threshold : null;
  }

  private static List<DemandSeries.Bucket> buckets(
      Timeline timeline, FactKind<MetricPoint> signal) {
    List<DemandSeries.Bucket> buckets = new ArrayList<>();
    for (MetricPoint point : timeline.between(signal, Instants.BEGINNING, Instants.FOREVER)) {
      int sharers = signal.equals(FactKind.LOAD) ? sharers(timeline, point.getTime()) : 1;
      if (point.getValue() < 0) {
        throw new IllegalArgumentException(
            "Its %s is %s at %s, and demand can't be negative."
                .formatted(Records.word(point.getSignal()), point.getValue(), point.getTime()));
      } else if (sharers > 0) {
        buckets.add(
            new DemandSeries.Bucket(
                point.getTime(), Instants.endOf(point), point.getValue() * sharers));
      }
    }
    return buckets;
  }

  /** The replicas that load was averaged over, or none if that is unknown. */
  private static int sharers(Timeline timeline, Instant time) {
    CapacityPoll poll = timeline.before(FactKind.POLL, time.plusMillis(1));
    if (poll == null || poll.getTime().plus(Polls.LONGEST_GAP).isBefore(time)) {
      return 0;
    }
    FleetPolicy policy = timeline.policyAt(time);
    return requireNonNullElse(
        Need.sharers(poll, policy != null && policy.getLoadCountsDesired()), 0);
  }

  private static Counts start(List<CapacityPoll> polls, Instant from) {
    CapacityPoll poll =
        Instants.slice(polls, CapacityPoll::getTime, Instants.BEGINNING, from.plusMillis(1))
            .stream()
            .reduce((earlier, later) -> later)
            .orElseThrow();
    int inService = requireNonNullElse(Need.sharers(poll, false), 0);
    // A new HPA reports 0 until it has metrics.
    int desired = requireNonNullElse(poll.getDesired(), 0);
    return new Counts(from.toEpochMilli(), desired == 0 ? inService : desired, inService);
  }

  private static Optional<Duration> provisioning(List<CapacityPoll> polls) {
    List<Duration> times = new ArrayList<>();
    TreeMap<Integer, Instant> awaited = new TreeMap<>();
    Integer before = null;
    for (CapacityPoll poll : polls) {
      Integer desired = poll.getDesired();
      Integer current = poll.getCurrent();
      if (desired == null || current == null) {
        continue;
      }
      if (before != null && desired > before) {
        awaited.put(desired, poll.getTime());
      }
      awaited.tailMap(desired, false).clear();
      Map<Integer, Instant> arrived = awaited.headMap(current, true);
      arrived.values().forEach(asked -> times.add(Duration.between(asked, poll.getTime())));
      arrived.clear();
      // Replicas that have not left yet need no provisioning.
      before = Math.max(desired, current);
    }
    return times.stream().sorted().skip(times.size() / 2).findFirst();
  }
}
