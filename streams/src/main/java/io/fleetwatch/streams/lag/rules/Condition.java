package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * What one scale-out rule needs before it acts, and how long it may take.
 *
 * @param policy the scaling policy of a further rule, if it is known
 * @param countsDesired whether its metric is averaged over the desired count
 * @param alarm null for a rule that acts on each sample, as an HPA does
 */
record Condition(
    @Nullable String policy,
    double threshold,
    boolean inclusive,
    boolean countsDesired,
    @Nullable Alarm alarm,
    int stabilizationSeconds,
    double limitSeconds) {

  /**
   * However tight a stated limit is, dips are not held against a policy sooner than this allows.
   */
  private static final double LEAST_ALLOWANCE_SECONDS = 60;

  /**
   * A CloudWatch alarm.
   *
   * @param datapoints how many of its periods must be high; null for all
   */
  record Alarm(
      int evaluationSeconds, @Nullable Integer periodSeconds, @Nullable Integer datapoints) {
    /** AWS has measured 363 s for a healthy policy on 3 x 60 s. */
    private static final int ALLOWANCE_SECONDS = 240;

    private static final int HIGH_RESOLUTION_ALLOWANCE_SECONDS = 60;
    private static final int STANDARD_PERIOD_SECONDS = 60;

    static @Nullable Alarm of(
        @Nullable Integer evaluationSeconds,
        @Nullable Integer periodSeconds,
        @Nullable Integer datapoints) {
      return evaluationSeconds == null
          ? null
          : new Alarm(evaluationSeconds, periodSeconds, datapoints);
    }

    /** Its evaluation time, and an allowance for the metric's delivery and for the action. */
    double limitSeconds() {
      boolean standard =
          periodSeconds != null
              ? periodSeconds >= STANDARD_PERIOD_SECONDS
              : evaluationSeconds > 0 && evaluationSeconds % STANDARD_PERIOD_SECONDS == 0;
      return (double) evaluationSeconds
          + (standard ? ALLOWANCE_SECONDS : HIGH_RESOLUTION_ALLOWANCE_SECONDS);
    }
  }

  boolean isExceededBy(double value) {
    return inclusive ? value >= threshold : value > threshold;
  }

  /** How long load must be high before the rule may act. */
  int evaluationSeconds() {
    return alarm == null ? stabilizationSeconds : alarm.evaluationSeconds;
  }

  /** How long the policy may take once its rule is met. */
  double allowanceSeconds() {
    return Math.max(limitSeconds - evaluationSeconds(), LEAST_ALLOWANCE_SECONDS);
  }

  /** How many buckets of this width the rule looks at. */
  int bucketsEvaluated(int width) {
    return buckets(evaluationSeconds(), width);
  }

  /** How many of those may be low. */
  int lowBucketsBorne(int width) {
    return alarm == null || alarm.datapoints == null
        ? 0
        : Math.max(
            0,
            bucketsEvaluated(width)
                - buckets(secondsNeeded(alarm, alarm.datapoints, width), width));
  }

  /** How many must be high. A stated limit may be too short for the rule, and then it decides. */
  int highBucketsNeeded(int width) {
    return Math.min(bucketsEvaluated(width) - lowBucketsBorne(width), buckets(limitSeconds, width));
  }

  private static double secondsNeeded(Alarm alarm, int datapoints, int width) {
    return (double) datapoints * requireNonNullElse(alarm.periodSeconds, width);
  }

  private static int buckets(double seconds, int width) {
    return Math.max(1, (int) Math.ceil(seconds / width));
  }
}
