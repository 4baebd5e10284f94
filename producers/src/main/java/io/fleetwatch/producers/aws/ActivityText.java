package io.fleetwatch.producers.aws;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.Trigger;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The fields of one scaling activity as AWS gives them. Who asked, and for how many, is only in
 * their prose.
 */
public record ActivityText(
    String activityId,
    Instant startTime,
    @Nullable String description,
    @Nullable String cause,
    @Nullable String statusCode,
    @Nullable String statusMessage) {

  /** AWS's own limit is lower. The cut bounds the patterns' work on a file that is not from AWS. */
  private static final int LONGEST_TEXT = 4096;

  private static final Pattern ALARM_CAUSE =
      Pattern.compile("monitor alarm (.+?) in state ALARM triggered policy (.+)", Pattern.DOTALL);

  /** "Setting min capacity to 5 and max capacity to 10" moves the limits and names no count. */
  private static final Pattern COUNT =
      Pattern.compile("Setting (?!min|max)[a-z ]+? to (\\d{1,9})(?!\\d)", Pattern.CASE_INSENSITIVE);

  private static final Pattern LAUNCH = Pattern.compile("an instance was (started|launched)\\b");
  private static final Pattern SENTENCE_START = Pattern.compile("(?=\\bAt \\d{4}-\\d\\d-\\d\\dT)");
  private static final Pattern CHANGE =
      Pattern.compile(
          "At (\\S+) (.+?),? changing the desired capacity from (\\d{1,9}) to (\\d{1,9})(?!\\d)",
          Pattern.DOTALL);

  /**
   * Reads it as an activity of Application Auto Scaling.
   *
   * @param notScaledReasons the codes of its {@code NotScaledReasons}, usually none
   */
  public Activity fromApplicationAutoScaling(List<String> notScaledReasons) {
    Activity.Builder activity = askedBy(bounded(cause).strip());
    if (!notScaledReasons.isEmpty()) {
      return activity
          .setStatus(ActivityStatus.NOT_SCALED)
          .setStatusMessage(String.join(", ", notScaledReasons))
          .build();
    }
    Matcher count = COUNT.matcher(bounded(description).strip());
    if (count.lookingAt()) {
      activity.setDesired(Integer.valueOf(count.group(1)));
    }
    return activity.build();
  }

  /**
   * Reads it as an activity of EC2 Auto Scaling, which is the launch or end of one instance. Its
   * cause tells each change of the desired count that led to it, and when that was asked for.
   *
   * @return an activity for each such change, or else one with no count. A launch with no change
   *     behind it is a retry: of one that failed, or for an instance that was lost
   */
  public List<Activity> fromEc2AutoScaling() {
    List<Activity> changes = new ArrayList<>();
    for (String sentence : SENTENCE_START.split(bounded(cause), -1)) {
      Matcher change = CHANGE.matcher(sentence);
      if (change.lookingAt()) {
        changes.add(
            askedBy(change.group(2))
                .setActivityId(
                    changes.isEmpty() ? activityId : activityId + "#" + (changes.size() + 1))
                .setTime(timeOrStart(change.group(1)))
                .setPreviousDesired(Integer.valueOf(change.group(3)))
                .setDesired(Integer.valueOf(change.group(4)))
                .build());
      }
    }
    if (!changes.isEmpty()) {
      return List.copyOf(changes);
    }
    boolean launch = LAUNCH.matcher(bounded(cause)).find();
    return List.of(askedBy("").setTrigger(launch ? Trigger.RETRY : Trigger.OTHER).build());
  }

  private Activity.Builder askedBy(String who) {
    Activity.Builder activity =
        Activity.newBuilder()
            .setActivityId(activityId)
            .setTime(startTime)
            .setStatus(status())
            .setCause(bounded(cause))
            .setStatusMessage(statusMessage == null ? null : bounded(statusMessage));
    Matcher alarm = ALARM_CAUSE.matcher(who);
    if (alarm.find()) {
      return activity.setTrigger(Trigger.POLICY).setAlarm(alarm.group(1)).setPolicy(alarm.group(2));
    }
    return activity.setTrigger(who.contains("scheduled action") ? Trigger.SCHEDULE : Trigger.OTHER);
  }

  /** EC2 Auto Scaling has a dozen names for waiting, and adds more. */
  private ActivityStatus status() {
    return switch (bounded(statusCode).toLowerCase(Locale.ROOT)) {
      case "pending", "pendingspotbidplacement" -> ActivityStatus.PENDING;
      case "successful" -> ActivityStatus.SUCCESSFUL;
      case "overridden", "cancelled" -> ActivityStatus.OVERRIDDEN;
      case "unfulfilled" -> ActivityStatus.UNFULFILLED;
      case "failed" -> ActivityStatus.FAILED;
      default -> ActivityStatus.IN_PROGRESS;
    };
  }

  private Instant timeOrStart(String time) {
    try {
      return OffsetDateTime.parse(time).toInstant();
    } catch (DateTimeParseException e) {
      return startTime;
    }
  }

  private static String bounded(@Nullable String text) {
    String whole = Objects.requireNonNullElse(text, "");
    return whole.length() <= LONGEST_TEXT ? whole : whole.substring(0, LONGEST_TEXT);
  }
}
