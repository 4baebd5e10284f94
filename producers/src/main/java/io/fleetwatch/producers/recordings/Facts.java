package io.fleetwatch.producers.recordings;

import static io.fleetwatch.producers.recordings.Columns.ACCOUNT;
import static io.fleetwatch.producers.recordings.Columns.ALARM;
import static io.fleetwatch.producers.recordings.Columns.BAD_INPUT;
import static io.fleetwatch.producers.recordings.Columns.BREACHED;
import static io.fleetwatch.producers.recordings.Columns.CONFIG;
import static io.fleetwatch.producers.recordings.Columns.COST_WEIGHT;
import static io.fleetwatch.producers.recordings.Columns.CURRENT;
import static io.fleetwatch.producers.recordings.Columns.DESIRED;
import static io.fleetwatch.producers.recordings.Columns.END;
import static io.fleetwatch.producers.recordings.Columns.EXTERNAL_SCALER;
import static io.fleetwatch.producers.recordings.Columns.FAILURES_ONLY;
import static io.fleetwatch.producers.recordings.Columns.FAMILY;
import static io.fleetwatch.producers.recordings.Columns.FIRING;
import static io.fleetwatch.producers.recordings.Columns.INPUT_ASSUMED;
import static io.fleetwatch.producers.recordings.Columns.LOAD_THRESHOLD;
import static io.fleetwatch.producers.recordings.Columns.MAX_BREACH;
import static io.fleetwatch.producers.recordings.Columns.MAX_LAG;
import static io.fleetwatch.producers.recordings.Columns.MIX;
import static io.fleetwatch.producers.recordings.Columns.PERIOD;
import static io.fleetwatch.producers.recordings.Columns.POLICY;
import static io.fleetwatch.producers.recordings.Columns.POLICY_COOLDOWN;
import static io.fleetwatch.producers.recordings.Columns.POLICY_COUNTS_DESIRED;
import static io.fleetwatch.producers.recordings.Columns.POLICY_DATAPOINTS;
import static io.fleetwatch.producers.recordings.Columns.POLICY_EVALUATION;
import static io.fleetwatch.producers.recordings.Columns.POLICY_EXTERNAL_SCALER;
import static io.fleetwatch.producers.recordings.Columns.POLICY_INCLUSIVE;
import static io.fleetwatch.producers.recordings.Columns.POLICY_MAX;
import static io.fleetwatch.producers.recordings.Columns.POLICY_MAX_AVAILABILITY;
import static io.fleetwatch.producers.recordings.Columns.POLICY_MAX_LAG;
import static io.fleetwatch.producers.recordings.Columns.POLICY_METRIC;
import static io.fleetwatch.producers.recordings.Columns.POLICY_MIN;
import static io.fleetwatch.producers.recordings.Columns.POLICY_NAME;
import static io.fleetwatch.producers.recordings.Columns.POLICY_PERIOD;
import static io.fleetwatch.producers.recordings.Columns.POLICY_PLATFORM;
import static io.fleetwatch.producers.recordings.Columns.POLICY_SLO;
import static io.fleetwatch.producers.recordings.Columns.POLICY_STABILIZATION;
import static io.fleetwatch.producers.recordings.Columns.POLICY_THRESHOLD;
import static io.fleetwatch.producers.recordings.Columns.POLICY_WAKE;
import static io.fleetwatch.producers.recordings.Columns.PRICE;
import static io.fleetwatch.producers.recordings.Columns.REASON;
import static io.fleetwatch.producers.recordings.Columns.REASON_TEXT;
import static io.fleetwatch.producers.recordings.Columns.REGION;
import static io.fleetwatch.producers.recordings.Columns.RESOURCE;
import static io.fleetwatch.producers.recordings.Columns.RULE;
import static io.fleetwatch.producers.recordings.Columns.RUN_ID;
import static io.fleetwatch.producers.recordings.Columns.SAMPLE_AGE;
import static io.fleetwatch.producers.recordings.Columns.SHORTFALL_TEXT;
import static io.fleetwatch.producers.recordings.Columns.SIGNAL;
import static io.fleetwatch.producers.recordings.Columns.SLO;
import static io.fleetwatch.producers.recordings.Columns.SPIKE;
import static io.fleetwatch.producers.recordings.Columns.START;
import static io.fleetwatch.producers.recordings.Columns.STUDY;
import static io.fleetwatch.producers.recordings.Columns.TIME;
import static io.fleetwatch.producers.recordings.Columns.TOTAL;
import static io.fleetwatch.producers.recordings.Columns.UPDATED;
import static io.fleetwatch.producers.recordings.Columns.VALUE;
import static io.fleetwatch.producers.recordings.Row.required;

import io.fleetwatch.schemas.Namespaces;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.Signal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a row of each table means, and which values make sense in it. */
final class Facts {
  private static final int MAX_COUNT = 1_000_000;
  private static final int DAY_SECONDS = 86_400;
  private static final long MAX_REQUESTS = 1_000_000_000_000L;
  private static final double MAX_VALUE = 1e18;

  private Facts() {}

  static FleetId fleet(Row row) {
    return fleet(row, required(RESOURCE, row::name));
  }

  static FleetId fleet(Row row, String resource) {
    return new FleetId(
        Namespaces.LIVE,
        Objects.requireNonNullElse(row.name(ACCOUNT), ""),
        Objects.requireNonNullElse(row.name(REGION), ""),
        resource);
  }

  static Run wholeRun(Row row) {
    TableKind.RUNS.required().forEach(column -> required(column, row::prose));
    required(START, row::time);
    required(END, row::time);
    Run run = runMark(row);
    Runs.checkTimes(run);
    return run;
  }

  static Run runMark(Row row) {
    return Run.newBuilder()
        .setRunId(required(RUN_ID, row::name))
        .setStudy(row.name(STUDY))
        .setFamily(row.name(FAMILY))
        .setConfig(row.name(CONFIG))
        .setMix(row.name(MIX))
        .setStart(row.time(START))
        .setSpike(row.time(SPIKE))
        .setEnd(row.time(END))
        .setPricePerHour(row.number(PRICE, 0, MAX_VALUE))
        .setLoadThreshold(row.number(LOAD_THRESHOLD, -MAX_VALUE, MAX_VALUE))
        .setSloSeconds(seconds(row, SLO))
        .setMaxLagSeconds(seconds(row, MAX_LAG))
        .setMaxBreachPercent(row.number(MAX_BREACH, 0, 100))
        .setCostWeight(row.number(COST_WEIGHT, 0, 1))
        .setExternalScaler(row.prose(EXTERNAL_SCALER) == null ? null : row.flag(EXTERNAL_SCALER))
        .setBadInput(row.name(BAD_INPUT))
        .setInputAssumed(row.name(INPUT_ASSUMED))
        .setFailuresOnly(row.prose(FAILURES_ONLY) == null ? null : row.flag(FAILURES_ONLY))
        .setPolicy(policy(row))
        .build();
  }

  static Poll poll(Row row) {
    CapacityPoll counts = new CapacityPoll();
    counts.setTime(required(TIME, row::time));
    counts.setDesired(row.integer(DESIRED, 0, MAX_COUNT));
    counts.setCurrent(row.integer(CURRENT, 0, MAX_COUNT));
    counts.setReason(row.symbol(REASON, AutoscalerReason.values()));
    counts.setReasonText(row.prose(REASON_TEXT));
    counts.setShortfallText(row.prose(SHORTFALL_TEXT));
    counts.setUpdated(row.integer(UPDATED, 0, MAX_COUNT));
    counts.setAgeSeconds(row.number(SAMPLE_AGE, 0, DAY_SECONDS));
    return new Poll(counts, policy(row));
  }

  static RequestTally tally(Row row) {
    RequestTally tally = new RequestTally();
    tally.setTime(required(TIME, row::time));
    tally.setTotal(required(TOTAL, column -> row.count(column, 0, MAX_REQUESTS)));
    tally.setBreached(required(BREACHED, column -> row.count(column, 0, MAX_REQUESTS)));
    if (tally.getBreached() > tally.getTotal()) {
      throw row.wrong(BREACHED, "is more than the total, " + tally.getTotal());
    }
    return tally;
  }

  static MetricPoint point(Row row) {
    MetricPoint point = new MetricPoint();
    point.setTime(required(TIME, row::time));
    point.setSignal(
        switch (row.keyword(SIGNAL)) {
          case "load" -> Signal.LOAD;
          case "latency" -> Signal.LATENCY;
          case "demand" -> Signal.DEMAND;
          case "furtherload" -> Signal.FURTHER_LOAD;
          default -> throw row.wrong(SIGNAL, "is not load, latency, demand or further_load");
        });
    if (point.getSignal() == Signal.FURTHER_LOAD) {
      point.setRule(required(RULE, row::name));
    }
    point.setPeriodSeconds(required(PERIOD, column -> row.integer(column, 1, DAY_SECONDS)));
    double least = point.getSignal() == Signal.LATENCY ? 0 : -MAX_VALUE;
    point.setValue(required(VALUE, column -> row.number(column, least, MAX_VALUE)));
    return point;
  }

  static AlarmTransition transition(Row row) {
    required(FIRING, row::prose);
    return AlarmTransition.newBuilder()
        .setTime(required(TIME, row::time))
        .setAlarm(required(ALARM, row::name))
        .setFiring(row.flag(FIRING))
        .build();
  }

  private static @Nullable FleetPolicy policy(Row row) {
    if (POLICY.stream().allMatch(column -> row.prose(column) == null)) {
      return null;
    }
    FleetPolicy policy = new FleetPolicy();
    policy.setName(row.name(POLICY_NAME));
    policy.setLoadMetric(row.prose(POLICY_METRIC));
    policy.setLoadThreshold(row.number(POLICY_THRESHOLD, -MAX_VALUE, MAX_VALUE));
    policy.setThresholdInclusive(row.flag(POLICY_INCLUSIVE));
    policy.setSloSeconds(seconds(row, POLICY_SLO));
    policy.setAlarmEvaluationSeconds(row.integer(POLICY_EVALUATION, 1, 7 * DAY_SECONDS));
    policy.setMaxDecisionLagSeconds(seconds(row, POLICY_MAX_LAG));
    policy.setMinCapacity(row.integer(POLICY_MIN, 0, Integer.MAX_VALUE));
    policy.setMaxCapacity(row.integer(POLICY_MAX, 0, Integer.MAX_VALUE));
    policy.setPlatform(row.symbol(POLICY_PLATFORM, Platform.values()));
    policy.setAlarmPeriodSeconds(row.integer(POLICY_PERIOD, 1, 7 * DAY_SECONDS));
    policy.setAlarmDatapoints(row.integer(POLICY_DATAPOINTS, 1, MAX_COUNT));
    policy.setStabilizationSeconds(row.integer(POLICY_STABILIZATION, 0, DAY_SECONDS));
    policy.setCooldownSeconds(row.integer(POLICY_COOLDOWN, 0, Integer.MAX_VALUE));
    policy.setLoadCountsDesired(row.flag(POLICY_COUNTS_DESIRED));
    policy.setWakeThreshold(row.number(POLICY_WAKE, -MAX_VALUE, MAX_VALUE));
    policy.setMaxAvailabilityLagSeconds(row.number(POLICY_MAX_AVAILABILITY, 0, 1e9));
    policy.setFurtherRules(FurtherRules.read(row));
    policy.setExternalScaler(row.flag(POLICY_EXTERNAL_SCALER));
    return policy;
  }

  private static @Nullable Double seconds(Row row, Column column) {
    return row.number(column, 0.001, DAY_SECONDS);
  }
}
