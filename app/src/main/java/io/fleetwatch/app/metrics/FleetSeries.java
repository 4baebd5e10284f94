package io.fleetwatch.app.metrics;

import io.fleetwatch.app.metrics.ScrapeSamples.Metric;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.lag.Outcome;
import io.prometheus.metrics.model.snapshots.Labels;

/** A fleet's status as metrics. */
final class FleetSeries {
  private static final Metric DESIRED =
      Metric.gauge("fleet_desired_instances", "The count asked for, at the latest poll");
  private static final Metric CURRENT =
      Metric.gauge("fleet_current_instances", "The count in service, at the latest poll");
  private static final Metric MAXIMUM =
      Metric.gauge("fleet_max_instances", "The greatest count that the policy may ask for");
  private static final Metric POLLED =
      Metric.gauge("fleet_polled_timestamp_seconds", "The time of the latest poll");
  private static final Metric LIMIT =
      Metric.gauge("decision_lag_limit_seconds", "The limit on decision lag in force");
  private static final Metric DECISION_LAG =
      Metric.gauge(
          "last_episode_decision_lag_seconds",
          "The latest episode's decision lag; absent if it has no decision, so alert on last_episode_over_limit");
  private static final Metric AVAILABILITY_LAG =
      Metric.gauge(
          "last_episode_availability_lag_seconds",
          "The latest episode's availability lag, which includes provisioning and is held to no limit");
  private static final Metric LAST_OVER_LIMIT =
      Metric.gauge(
          "last_episode_over_limit",
          "1 if the limit passed without a decision in the latest episode, settled or not");
  private static final Metric EPISODES = Metric.counter("episodes", "Settled episodes by outcome");
  private static final Metric OVER_LIMIT =
      Metric.counter(
          "episodes_over_limit", "Settled episodes in which the limit passed without a decision");

  private FleetSeries() {}

  static void add(ScrapeSamples series, FleetStatus status) {
    FleetId id = status.getFleet();
    Labels fleet =
        Labels.of(
            "account", id.getAccount(), "region", id.getRegion(), "resource", id.getResource());
    CapacityPoll poll = status.getLastPoll();
    if (poll != null) {
      series.add(DESIRED, fleet, poll.getDesired());
      series.add(CURRENT, fleet, poll.getCurrent());
      series.add(POLLED, fleet, poll.getTime().toEpochMilli() / 1000.0);
    }
    if (status.getPolicy() != null) {
      series.add(MAXIMUM, fleet, status.getPolicy().getMaxCapacity());
    }
    series.add(LIMIT, fleet, status.getLimitSeconds());
    Episode last = status.getLastEpisode();
    if (last != null) {
      series.add(DECISION_LAG, fleet, last.getDecisionLagSeconds());
      series.add(AVAILABILITY_LAG, fleet, last.getAvailabilityLagSeconds());
      series.add(LAST_OVER_LIMIT, fleet, last.getOverLimit() ? 1 : 0);
    }
    for (Outcome outcome : Outcome.values()) {
      if (outcome != Outcome.OPEN) {
        String word = Records.word(outcome);
        series.add(
            EPISODES, fleet.add("outcome", word), status.getOutcomes().getOrDefault(word, 0L));
      }
    }
    series.add(OVER_LIMIT, fleet, status.getOverLimit());
  }
}
