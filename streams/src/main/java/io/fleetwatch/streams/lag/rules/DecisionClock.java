package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.lag.LagParts;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How long a policy had.
 *
 * @param start when its time began to run
 * @param waitedSeconds how long before that it had to wait, with load high
 * @param sparseSeconds how much longer its rule took to be met, on points further apart than their
 *     period
 * @param due when its time ran out, if load was seen to be high for that long
 */
record DecisionClock(
    Condition condition,
    Instant start,
    double waitedSeconds,
    double sparseSeconds,
    @Nullable Instant due) {

  /** The limit, had load stayed high without a dip or a gap. */
  Instant deadline() {
    return Instants.plus(start, condition.limitSeconds() + sparseSeconds);
  }

  /**
   * Where the time went, in parts that add up to the lag.
   *
   * @param lag null while there is no decision
   */
  LagParts parts(@Nullable Double lag, @Nullable Double alarmLag) {
    double left = requireNonNullElse(lag, Double.POSITIVE_INFINITY);
    LagParts parts = new LagParts();
    double untilAlarm = 0;
    if (condition.alarm() != null) {
      // An alarm that fired sooner shows that it needed no longer.
      double evaluation = Math.min(left, condition.evaluationSeconds() + sparseSeconds);
      untilAlarm = alarmLag == null ? evaluation : Math.min(left, alarmLag);
      parts.setAlarmEvaluationSeconds(Math.min(evaluation, untilAlarm));
      parts.setMetricDelaySeconds(
          alarmLag == null ? null : rounded(Math.max(0, untilAlarm - evaluation)));
      left -= untilAlarm;
    }
    // An alarm is evaluated during a cooldown, so only what is left of the cooldown counts.
    double held = Math.max(0, waitedSeconds - untilAlarm) + condition.stabilizationSeconds();
    if (held > 0) {
      parts.setCooldownSeconds(rounded(Math.min(left, held)));
      left -= Math.min(left, held);
    }
    parts.setRestSeconds(lag == null ? null : rounded(left));
    return parts;
  }

  private static Double rounded(double seconds) {
    return Math.round(seconds * 1000) / 1000.0;
  }
}
