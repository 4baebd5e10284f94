package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.lag.OnsetSource;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One bucket, judged by the policy and the counts that stood when it began.
 *
 * @param overloaded what is in service has more than it should
 * @param pressing even what is desired would have, so the policy ought to ask for more. A deploy
 *     overloads a fleet without that.
 */
record BucketReading(
    MetricPoint point, Instant end, Condition condition, boolean overloaded, boolean pressing) {

  /** Held to a condition, which is what the policy says of this point. */
  static BucketReading of(
      MetricPoint point, Condition condition, Policy policy, @Nullable CapacityPoll poll) {
    double value = point.getValue();
    boolean high = condition.isExceededBy(value);
    double share = shareInService(poll);
    boolean overloaded = high;
    boolean pressing = high;
    if (point.getSignal() == Signal.LATENCY) {
      // Replicas are on their way in a deploy, and an HPA counts them.
      pressing = high && share == 1 && (poll == null || !Polls.isDeploying(poll));
    } else if (point.getSignal() == Signal.DEMAND) {
      int serving =
          poll == null
              ? -1
              : requireNonNullElse(poll.getCurrent(), requireNonNullElse(poll.getDesired(), -1));
      Condition load = policy.load();
      overloaded =
          serving == 0
              ? high
              : serving > 0
                  && isPerReplica(load)
                  && requireNonNull(load).isExceededBy(value / serving);
      pressing = high && serving == 0 && poll != null && Objects.equals(poll.getDesired(), 0);
    } else if (isPerReplica(condition) && condition.countsDesired()) {
      overloaded = condition.isExceededBy(value / share);
    } else if (isPerReplica(condition)) {
      pressing = condition.isExceededBy(value * share);
    }
    return new BucketReading(point, Instants.endOf(point), condition, overloaded, pressing);
  }

  Instant start() {
    return point.getTime();
  }

  int width() {
    return point.getPeriodSeconds();
  }

  /** The same for all buckets of one signal and rule. */
  String series() {
    return point.getSignal() == Signal.FURTHER_LOAD
        ? seriesOfRule(point.getRule())
        : point.getSignal().name();
  }

  static String seriesOfRule(@Nullable String name) {
    return "/" + name;
  }

  OnsetSource source() {
    return switch (point.getSignal()) {
      case LATENCY -> OnsetSource.LATENCY;
      case DEMAND -> OnsetSource.DEMAND;
      default -> OnsetSource.LOAD;
    };
  }

  /** An alarm on something running out has a negated threshold, and is not shared out. */
  private static boolean isPerReplica(@Nullable Condition condition) {
    return condition != null && condition.threshold() > 0;
  }

  private static double shareInService(@Nullable CapacityPoll poll) {
    return poll != null && Polls.isShort(poll)
        ? (double) requireNonNull(poll.getCurrent()) / requireNonNull(poll.getDesired())
        : 1;
  }
}
