package io.fleetwatch.streams.lag;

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
record Kind<T>(char code, Class<T> type) {
  static final Kind<Activity> ACTIVITY = new Kind<>('a', Activity.class);
  static final Kind<AlarmTransition> ALARM = new Kind<>('b', AlarmTransition.class);
  static final Kind<CapacityPoll> POLL = new Kind<>('c', CapacityPoll.class);
  static final Kind<FleetPolicy> POLICY = new Kind<>('d', FleetPolicy.class);
  static final Kind<MetricPoint> LOAD = new Kind<>('e', MetricPoint.class);
  static final Kind<MetricPoint> LATENCY = new Kind<>('f', MetricPoint.class);
  static final Kind<RequestTally> TALLY = new Kind<>('g', RequestTally.class);

  /** Runs by their start. */
  static final Kind<Run> RUN = new Kind<>('h', Run.class);

  /** Runs by their id alone, since a mark need not say when its run began. */
  static final Kind<RunMarks> RUN_MARKS = new Kind<>('i', RunMarks.class);

  static final Kind<TrackedEpisode> EPISODE = new Kind<>('j', TrackedEpisode.class);
  static final Kind<TrialMeasurement> TRIAL = new Kind<>('k', TrialMeasurement.class);

  static final List<Kind<?>> ALL =
      List.of(ACTIVITY, ALARM, POLL, POLICY, LOAD, LATENCY, TALLY, RUN, RUN_MARKS, EPISODE, TRIAL);

  T of(Fact fact) {
    return type.cast(fact.getBody());
  }
}
