package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.schemas.state.RunMarks;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.schemas.state.TrialMeasurement;
import java.util.List;

/**
 * One series of a timeline.
 *
 * @param code part of the store's keys, so it can never change
 */
public record FactKind<T>(char code, Class<T> type) {
  public static final FactKind<Activity> ACTIVITY = new FactKind<>('a', Activity.class);
  public static final FactKind<AlarmTransition> ALARM = new FactKind<>('b', AlarmTransition.class);
  public static final FactKind<CapacityPoll> POLL = new FactKind<>('c', CapacityPoll.class);
  public static final FactKind<FleetPolicy> POLICY = new FactKind<>('d', FleetPolicy.class);
  public static final FactKind<MetricPoint> LOAD = new FactKind<>('e', MetricPoint.class);
  public static final FactKind<MetricPoint> LATENCY = new FactKind<>('f', MetricPoint.class);
  public static final FactKind<RequestTally> TALLY = new FactKind<>('g', RequestTally.class);

  /** Runs by their start. */
  public static final FactKind<Run> RUN = new FactKind<>('h', Run.class);

  /** Runs by their id alone, since a mark need not say when its run began. */
  public static final FactKind<RunMarks> RUN_MARKS = new FactKind<>('i', RunMarks.class);

  public static final FactKind<TrackedEpisode> EPISODE = new FactKind<>('j', TrackedEpisode.class);
  public static final FactKind<TrialMeasurement> TRIAL =
      new FactKind<>('k', TrialMeasurement.class);

  public static final FactKind<MetricPoint> DEMAND = new FactKind<>('l', MetricPoint.class);

  /** The buckets of all further rules, with the rule's name as their id. */
  public static final FactKind<MetricPoint> FURTHER_LOAD = new FactKind<>('m', MetricPoint.class);

  public static final List<FactKind<MetricPoint>> SIGNALS =
      List.of(LOAD, FURTHER_LOAD, LATENCY, DEMAND);

  public static final List<FactKind<?>> ALL =
      List.of(
          ACTIVITY,
          ALARM,
          POLL,
          POLICY,
          LOAD,
          LATENCY,
          TALLY,
          RUN,
          RUN_MARKS,
          EPISODE,
          TRIAL,
          DEMAND,
          FURTHER_LOAD);

  /** Its place in {@link #ALL}. */
  public int index() {
    return code - ACTIVITY.code;
  }

  public T of(Fact fact) {
    return type.cast(fact.getBody());
  }
}
