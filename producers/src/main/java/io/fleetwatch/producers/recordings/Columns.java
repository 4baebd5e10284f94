package io.fleetwatch.producers.recordings;

import static io.fleetwatch.producers.recordings.Column.number;
import static io.fleetwatch.producers.recordings.Column.text;
import static io.fleetwatch.producers.recordings.Column.time;

import java.util.List;

/** The columns' names, which are part of the public contract. */
final class Columns {
  static final Column TIME = time("time");
  static final Column RESOURCE = text("resource");
  static final Column REGION = text("region");
  static final Column ACCOUNT = text("account");

  static final Column RUN_ID = text("run_id");
  static final Column STUDY = text("study");
  static final Column FAMILY = text("family");
  static final Column CONFIG = text("config");
  static final Column MIX = text("mix");
  static final Column START = time("start");
  static final Column SPIKE = time("spike");
  static final Column END = time("end");
  static final Column PRICE = number("price_per_hour");
  static final Column LOAD_THRESHOLD = number("load_threshold");
  static final Column SLO = number("slo_seconds");
  static final Column MAX_LAG = number("max_lag_seconds");
  static final Column MAX_BREACH = number("max_breach_percent");
  static final Column COST_WEIGHT = number("cost_weight");
  static final Column EXTERNAL_SCALER = text("external_scaler");
  static final Column BAD_INPUT = text("bad_input");
  static final Column INPUT_ASSUMED = text("input_assumed");
  static final Column FAILURES_ONLY = text("failures_only");

  static final Column DESIRED = number("desired");
  static final Column CURRENT = number("current");
  static final Column REASON = text("autoscaler_reason");
  static final Column REASON_TEXT = text("autoscaler_reason_text");
  static final Column SHORTFALL_TEXT = text("shortfall_text");
  static final Column UPDATED = number("updated_replicas");
  static final Column SAMPLE_AGE = number("sample_age_seconds");
  static final List<Column> POLL_DETAILS =
      List.of(REASON, REASON_TEXT, SHORTFALL_TEXT, UPDATED, SAMPLE_AGE);

  static final Column TOTAL = number("total");
  static final Column BREACHED = number("breached");
  static final Column SIGNAL = text("signal");
  static final Column PERIOD = number("period_seconds");
  static final Column VALUE = number("value");
  static final Column RULE = text("rule");
  static final Column ALARM = text("alarm");
  static final Column FIRING = text("firing");

  static final Column POLICY_NAME = text("policy_name");
  static final Column POLICY_METRIC = text("policy_load_metric");
  static final Column POLICY_THRESHOLD = number("policy_load_threshold");
  static final Column POLICY_INCLUSIVE = text("policy_threshold_inclusive");
  static final Column POLICY_SLO = number("policy_slo_seconds");
  static final Column POLICY_EVALUATION = number("policy_alarm_evaluation_seconds");
  static final Column POLICY_MAX_LAG = number("policy_max_decision_lag_seconds");
  static final Column POLICY_MIN = number("policy_min_capacity");
  static final Column POLICY_MAX = number("policy_max_capacity");
  static final Column POLICY_PLATFORM = text("policy_platform");
  static final Column POLICY_PERIOD = number("policy_alarm_period_seconds");
  static final Column POLICY_DATAPOINTS = number("policy_alarm_datapoints");
  static final Column POLICY_STABILIZATION = number("policy_stabilization_seconds");
  static final Column POLICY_COOLDOWN = number("policy_cooldown_seconds");
  static final Column POLICY_COUNTS_DESIRED = text("policy_load_counts_desired");
  static final Column POLICY_WAKE = number("policy_wake_threshold");
  static final Column POLICY_MAX_AVAILABILITY = number("policy_max_availability_lag_seconds");
  static final Column POLICY_FURTHER_RULES = text("policy_further_rules");
  static final Column POLICY_EXTERNAL_SCALER = text("policy_external_scaler");
  static final List<Column> POLICY =
      List.of(
          POLICY_NAME,
          POLICY_METRIC,
          POLICY_THRESHOLD,
          POLICY_INCLUSIVE,
          POLICY_SLO,
          POLICY_EVALUATION,
          POLICY_MAX_LAG,
          POLICY_MIN,
          POLICY_MAX,
          POLICY_PLATFORM,
          POLICY_PERIOD,
          POLICY_DATAPOINTS,
          POLICY_STABILIZATION,
          POLICY_COOLDOWN,
          POLICY_COUNTS_DESIRED,
          POLICY_WAKE,
          POLICY_MAX_AVAILABILITY,
          POLICY_FURTHER_RULES,
          POLICY_EXTERNAL_SCALER);

  static final Column ACTIVITY_ID = text("ActivityId");
  static final Column START_TIME = time("StartTime");
  static final Column DESCRIPTION = text("Description");
  static final Column CAUSE = text("Cause");
  static final Column STATUS_CODE = text("StatusCode");
  static final Column STATUS_MESSAGE = text("StatusMessage");
  static final Column NOT_SCALED = text("NotScaledReasons");
  static final Column GROUP_NAME = text("AutoScalingGroupName");
  static final Column GROUP_ARN = text("AutoScalingGroupARN");
  static final Column READING = text("FleetwatchReading");

  private Columns() {}
}
