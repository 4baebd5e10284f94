package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.fleets.aws.FleetApi.Hold;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.Trigger;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes a poll of counts, with AWS's account of why capacity is not being added or does not come.
 *
 * @param newest the fleet's newest activity, if it is known to have one
 */
record ExplainedPoll(Scaling scaling, @Nullable Activity newest) {
  private static final int LONGEST_TEXT = 500;

  static @Nullable Activity newestOf(List<FleetApi.Logged> activities) {
    return activities.stream()
        .map(FleetApi.Logged::activity)
        .max(Comparator.comparing(Activity::getTime))
        .orElse(null);
  }

  CapacityPoll of(FleetApi.Counts counts) {
    CapacityPoll.Builder poll =
        CapacityPoll.newBuilder()
            .setTime(counts.time())
            .setDesired(counts.desired())
            .setCurrent(counts.current())
            .setUpdated(counts.updated());
    Optional.ofNullable(scaling.limits().hold())
        .or(() -> switchedOff(Objects.equals(counts.desired(), 0)))
        .or(() -> Optional.ofNullable(counts.hold()))
        .or(() -> Optional.ofNullable(newest).flatMap(this::refusal))
        .ifPresent(hold -> poll.setReason(hold.reason()).setReasonText(bounded(hold.text())));
    if (counts.desired() != null
        && counts.current() != null
        && counts.current() < counts.desired()) {
      Optional.ofNullable(newest)
          .filter(activity -> isFailedLaunch(activity, counts))
          .map(Activity::getStatusMessage)
          .or(() -> Optional.ofNullable(counts.shortfall()))
          .ifPresent(text -> poll.setShortfallText(bounded(text)));
    }
    return poll.build();
  }

  private Optional<Hold> switchedOff(boolean atZero) {
    return scaling.followed().stream()
        .filter(alarm -> alarm.wakesFromZero() == atZero)
        .flatMap(alarm -> alarm.switchedOff().stream())
        .findFirst()
        .map(text -> new Hold(AutoscalerReason.SUSPENDED, text));
  }

  /**
   * A repeated refusal keeps its first row, however old. A firing alarm sets its policy off each
   * minute, so until it clears, the newest row is the latest answer.
   */
  private Optional<Hold> refusal(Activity row) {
    String message = Objects.toString(row.getStatusMessage(), "");
    if (scaling.followed().stream()
        .noneMatch(alarm -> alarm.isFiring() && alarm.name().equals(row.getAlarm()))) {
      return Optional.empty();
    }
    if (message.contains("TargetServicePutResourceAsUnscalable")) {
      return Optional.of(
          new Hold(
              AutoscalerReason.UPDATING,
              "The service refuses to be scaled for now (" + message + ")"));
    }
    return row.getStatus() == ActivityStatus.FAILED && row.getPreviousDesired() == null
        ? Optional.of(new Hold(AutoscalerReason.OTHER, "The policy's request failed: " + message))
        : Optional.empty();
  }

  /** Only on EC2, which also tells the count before, does a failed activity change the count. */
  private static boolean isFailedLaunch(Activity activity, FleetApi.Counts counts) {
    return switch (activity.getStatus()) {
      case FAILED ->
          activity.getTrigger() == Trigger.RETRY || activity.getPreviousDesired() != null;
      case UNFULFILLED -> Objects.equals(activity.getDesired(), counts.desired());
      default -> false;
    };
  }

  private static String bounded(String text) {
    return text.length() <= LONGEST_TEXT ? text : text.substring(0, LONGEST_TEXT);
  }
}
