package io.fleetwatch.streams.lag;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.Namespaces;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.plumbing.Rejection;
import io.fleetwatch.streams.plumbing.Rejection.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** Finds the first thing in a fleet's report that makes no sense, before it can touch state. */
public final class ReportCheck {
  private static final Duration CLOCK_TOLERANCE = Duration.ofMinutes(10);

  /** A run may be declared ahead of time, with the times that are planned. */
  private static final Duration PLANNING = Duration.ofDays(7);

  private static final int LONGEST_NAME = 256;
  private static final int LONGEST_IDENTIFIER = 2048;
  private static final int MOST_FURTHER_RULES = 16;
  private static final double DAY_SECONDS = 86_400;

  /** Far above any real count or price, and low enough that sums of them stay finite. */
  private static final double HUGE = 1e15;

  private final Instant received;
  private @Nullable Rejection found;

  private ReportCheck(Instant received) {
    this.received = received;
  }

  /** Checks a record of any of the five fleet topics, given when the broker received it. */
  public static Optional<Rejection> of(SpecificRecord record, Instant received) {
    ReportCheck check = new ReportCheck(received);
    FleetReport report = FleetReport.of(record);
    check.fleet(report.fleet());
    // An import may vouch for all time, since nothing follows it.
    if (Namespaces.isLive(report.fleet())) {
      check.time("complete_through", report.completeThrough(), CLOCK_TOLERANCE);
    }
    if (record instanceof CapacityReport capacity) {
      check.range("poll_interval_seconds", capacity.getPollIntervalSeconds(), 0, HUGE);
    }
    for (FleetReport.Entry entry : report.entries()) {
      check.time(
          "time", entry.time(), entry.kind().equals(FactKind.RUN) ? PLANNING : CLOCK_TOLERANCE);
      check.time("observed_at", entry.fact().getObservedAt(), PLANNING);
      check.body(entry.fact().getBody());
    }
    return Optional.ofNullable(check.found);
  }

  private void fleet(FleetId fleet) {
    identifier("fleet.namespace", fleet.getNamespace(), LONGEST_NAME);
    identifier("fleet.resource", fleet.getResource(), LONGEST_IDENTIFIER);
    text("fleet.account", fleet.getAccount(), LONGEST_NAME);
    text("fleet.region", fleet.getRegion(), LONGEST_NAME);
  }

  private void body(Object body) {
    if (body instanceof CapacityPoll poll) {
      range("desired", poll.getDesired(), 0, HUGE);
      range("current", poll.getCurrent(), 0, HUGE);
      range("updated", poll.getUpdated(), 0, HUGE);
      range("age_seconds", poll.getAgeSeconds(), 0, DAY_SECONDS);
      text("reason_text", poll.getReasonText(), LONGEST_IDENTIFIER);
      text("shortfall_text", poll.getShortfallText(), LONGEST_IDENTIFIER);
    } else if (body instanceof MetricPoint point) {
      range("period_seconds", point.getPeriodSeconds(), 1, DAY_SECONDS);
      if (point.getSignal() == Signal.FURTHER_LOAD) {
        identifier("rule", requireNonNullElse(point.getRule(), ""), LONGEST_IDENTIFIER);
      }
      range("value", point.getValue(), -Double.MAX_VALUE, Double.MAX_VALUE);
    } else if (body instanceof Activity activity) {
      identifier("activity_id", activity.getActivityId(), LONGEST_IDENTIFIER);
      text("policy", activity.getPolicy(), LONGEST_IDENTIFIER);
      range("desired", activity.getDesired(), 0, HUGE);
      range("previous_desired", activity.getPreviousDesired(), 0, HUGE);
    } else if (body instanceof AlarmTransition transition) {
      text("alarm", transition.getAlarm(), LONGEST_IDENTIFIER);
    } else if (body instanceof RequestTally tally) {
      range("total", tally.getTotal(), 0, HUGE);
      range("breached", tally.getBreached(), 0, (double) tally.getTotal());
    } else if (body instanceof FleetPolicy policy) {
      policy(policy);
    } else if (body instanceof Run run) {
      run(run);
    }
  }

  private void policy(FleetPolicy policy) {
    text("policy.name", policy.getName(), LONGEST_IDENTIFIER);
    text("policy.load_metric", policy.getLoadMetric(), 8 * LONGEST_IDENTIFIER);
    range("policy.load_threshold", policy.getLoadThreshold(), -Double.MAX_VALUE, Double.MAX_VALUE);
    range("policy.slo_seconds", policy.getSloSeconds(), 0, HUGE);
    range("policy.alarm_evaluation_seconds", policy.getAlarmEvaluationSeconds(), 0, HUGE);
    range("policy.max_decision_lag_seconds", policy.getMaxDecisionLagSeconds(), 0, 1e9);
    range("policy.max_capacity", policy.getMaxCapacity(), 0, HUGE);
    range("policy.alarm_period_seconds", policy.getAlarmPeriodSeconds(), 1, HUGE);
    range("policy.alarm_datapoints", policy.getAlarmDatapoints(), 1, HUGE);
    range("policy.stabilization_seconds", policy.getStabilizationSeconds(), 0, DAY_SECONDS);
    range("policy.cooldown_seconds", policy.getCooldownSeconds(), 0, HUGE);
    range("policy.wake_threshold", policy.getWakeThreshold(), -Double.MAX_VALUE, Double.MAX_VALUE);
    range("policy.max_availability_lag_seconds", policy.getMaxAvailabilityLagSeconds(), 0, 1e9);
    range(
        "the number of policy.further_rules",
        policy.getFurtherRules().size(),
        0,
        MOST_FURTHER_RULES);
    policy.getFurtherRules().forEach(this::rule);
  }

  private void rule(ScaleOutRule rule) {
    identifier("further_rules.name", rule.getName(), LONGEST_IDENTIFIER);
    text("further_rules.policy", rule.getPolicy(), LONGEST_IDENTIFIER);
    text("further_rules.metric", rule.getMetric(), 2 * LONGEST_IDENTIFIER);
    range("further_rules.threshold", rule.getThreshold(), -Double.MAX_VALUE, Double.MAX_VALUE);
    range("further_rules.alarm_evaluation_seconds", rule.getAlarmEvaluationSeconds(), 0, HUGE);
    range("further_rules.alarm_period_seconds", rule.getAlarmPeriodSeconds(), 1, HUGE);
    range("further_rules.alarm_datapoints", rule.getAlarmDatapoints(), 1, HUGE);
  }

  private void run(Run run) {
    identifier("run_id", run.getRunId(), LONGEST_NAME);
    text("study", run.getStudy(), LONGEST_NAME);
    text("family", run.getFamily(), LONGEST_NAME);
    text("config", run.getConfig(), LONGEST_NAME);
    text("mix", run.getMix(), LONGEST_NAME);
    text("bad_input", run.getBadInput(), LONGEST_IDENTIFIER);
    text("input_assumed", run.getInputAssumed(), LONGEST_IDENTIFIER);
    time("start", run.getStart(), PLANNING);
    time("spike", run.getSpike(), PLANNING);
    time("end", run.getEnd(), PLANNING);
    if (run.getStart() != null && run.getEnd() != null && run.getEnd().isBefore(run.getStart())) {
      reject(Reason.INVALID, "end " + run.getEnd() + " is before start " + run.getStart());
    }
    range("price_per_hour", run.getPricePerHour(), 0, HUGE);
    range("load_threshold", run.getLoadThreshold(), -Double.MAX_VALUE, Double.MAX_VALUE);
    range("slo_seconds", run.getSloSeconds(), 0, HUGE);
    range("max_lag_seconds", run.getMaxLagSeconds(), 0, 1e9);
    range("max_breach_percent", run.getMaxBreachPercent(), 0, 100);
    range("cost_weight", run.getCostWeight(), 0, 1);
    if (run.getPolicy() != null) {
      policy(run.getPolicy());
    }
  }

  private void time(String field, @Nullable Instant time, Duration tolerance) {
    if (time != null && time.isBefore(Instants.BEGINNING)) {
      reject(Reason.INVALID, field + " " + time + " is before 1970");
    } else if (time != null && time.isAfter(received.plus(tolerance))) {
      reject(
          Reason.FUTURE,
          "%s %s is ahead of the broker's clock, %s; check the producer's clock and time unit"
              .formatted(field, time, received));
    }
  }

  private void range(String field, @Nullable Number value, double least, double most) {
    if (value == null) {
      return;
    }
    double number = value.doubleValue();
    if (!Double.isFinite(number)) {
      reject(Reason.INVALID, field + " is " + value + ", and must be finite");
    } else if (number < least || number > most) {
      String bound = number < least ? "least " + (long) least : "most " + (long) most;
      reject(Reason.INVALID, field + " is " + value + ", and must be at " + bound);
    }
  }

  private void identifier(String field, String value, int longest) {
    if (value.isEmpty()) {
      reject(Reason.INVALID, field + " is empty");
    }
    text(field, value, longest);
  }

  private void text(String field, @Nullable String value, int longest) {
    if (value != null && value.length() > longest) {
      reject(Reason.INVALID, field + " has " + value.length() + " characters, over " + longest);
    } else if (value != null && value.indexOf('\0') >= 0) {
      reject(Reason.INVALID, field + " contains a NUL character");
    }
  }

  private void reject(Reason reason, String detail) {
    if (found == null) {
      found = new Rejection(reason, detail);
    }
  }
}
