package io.fleetwatch.producers.recordings;

import static io.fleetwatch.producers.recordings.Columns.ACTIVITY_ID;
import static io.fleetwatch.producers.recordings.Columns.CAUSE;
import static io.fleetwatch.producers.recordings.Columns.DESCRIPTION;
import static io.fleetwatch.producers.recordings.Columns.GROUP_ARN;
import static io.fleetwatch.producers.recordings.Columns.GROUP_NAME;
import static io.fleetwatch.producers.recordings.Columns.NOT_SCALED;
import static io.fleetwatch.producers.recordings.Columns.READING;
import static io.fleetwatch.producers.recordings.Columns.RESOURCE;
import static io.fleetwatch.producers.recordings.Columns.START_TIME;
import static io.fleetwatch.producers.recordings.Columns.STATUS_CODE;
import static io.fleetwatch.producers.recordings.Columns.STATUS_MESSAGE;
import static io.fleetwatch.producers.recordings.Row.required;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.producers.aws.ActivityText;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.Trigger;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Scaling activities in the form that the AWS CLI prints them. */
final class Activities {
  /** Starts the resource id of an EC2 Auto Scaling group. */
  static final String GROUP_PREFIX = "autoScalingGroupName/";

  private Activities() {}

  static FleetId fleet(Row row) {
    String group = row.name(GROUP_NAME);
    if (group == null) {
      String resource = row.name(RESOURCE);
      if (resource == null) {
        throw new BadInput("the activity has neither ResourceId nor AutoScalingGroupName");
      }
      return Facts.fleet(row, resource);
    }
    FleetId fleet = Facts.fleet(row, GROUP_PREFIX + group);
    String[] arn = String.valueOf(row.prose(GROUP_ARN)).split(":", 6);
    if (arn.length == 6) {
      fleet.setRegion(arn[3]);
      fleet.setAccount(arn[4]);
    }
    return fleet;
  }

  static List<Activity> read(Row row) {
    String reading = row.prose(READING);
    ActivityText text =
        new ActivityText(
            required(ACTIVITY_ID, row::name),
            required(START_TIME, row::time),
            row.prose(DESCRIPTION),
            // Without its cause, a policy's decision would pass for someone else's.
            reading == null ? required(CAUSE, row::prose) : row.prose(CAUSE),
            Cells.key(required(STATUS_CODE, row::name)),
            row.prose(STATUS_MESSAGE));
    if (row.name(GROUP_NAME) != null) {
      return text.fromEc2AutoScaling();
    }
    required(DESCRIPTION, row::prose);
    Activity activity = text.fromApplicationAutoScaling(notScaledReasons(row));
    if (reading == null
        && activity.getTrigger() == Trigger.POLICY
        && activity.getStatus() != ActivityStatus.NOT_SCALED
        && activity.getDesired() == null) {
      row.assume("an activity of a policy names no count in its Description, so it is no decision");
    }
    return List.of(reading == null ? activity : corrected(activity, row.json(READING), row));
  }

  /**
   * As Application Auto Scaling would print it. Where that prose can't carry all that is known, as
   * for an activity from another service, an extra member does.
   */
  static ObjectNode write(FleetId fleet, Activity activity) {
    boolean notScaled = activity.getStatus() == ActivityStatus.NOT_SCALED;
    String description =
        activity.getDesired() == null
            ? "The activity names no count."
            : "Setting desired count to " + activity.getDesired() + ".";
    ObjectNode json = JsonTable.JSON.createObjectNode();
    json.put(ACTIVITY_ID.name(), activity.getActivityId());
    json.put("ResourceId", fleet.getResource());
    putIfAny(json, "Region", fleet.getRegion());
    putIfAny(json, "Account", fleet.getAccount());
    json.put(DESCRIPTION.name(), description);
    json.put(CAUSE.name(), activity.getCause());
    json.put(START_TIME.name(), activity.getTime().toString());
    json.put(STATUS_CODE.name(), statusCode(activity.getStatus()));
    List<String> reasons =
        notScaled ? List.of(String.valueOf(activity.getStatusMessage())) : List.of();
    if (notScaled) {
      json.putArray(NOT_SCALED.name()).addObject().put("Code", reasons.get(0));
    } else {
      putIfAny(json, STATUS_MESSAGE.name(), activity.getStatusMessage());
    }
    Activity fromProse =
        new ActivityText("", activity.getTime(), description, activity.getCause(), null, null)
            .fromApplicationAutoScaling(reasons);
    if (activity.getCause().isBlank() || !reading(fromProse).equals(reading(activity))) {
      json.set(READING.name(), reading(activity));
    }
    return json;
  }

  private static ObjectNode reading(Activity activity) {
    return JsonTable.JSON
        .createObjectNode()
        .put("trigger", Records.word(activity.getTrigger()))
        .put("desired", activity.getDesired())
        .put("previous_desired", activity.getPreviousDesired())
        .put("policy", activity.getPolicy())
        .put("alarm", activity.getAlarm());
  }

  private static Activity corrected(Activity activity, JsonNode reading, Row row) {
    activity.setTrigger(
        Arrays.stream(Trigger.values())
            .filter(trigger -> Records.word(trigger).equals(reading.path("trigger").asText()))
            .findFirst()
            .orElseThrow(
                () -> row.wrong(READING, "has no trigger of policy, schedule, retry or other")));
    activity.setDesired(count(reading.path("desired"), row));
    activity.setPreviousDesired(count(reading.path("previous_desired"), row));
    activity.setPolicy(reading.path("policy").textValue());
    activity.setAlarm(reading.path("alarm").textValue());
    return activity;
  }

  private static @Nullable Integer count(JsonNode node, Row row) {
    if (node.isNull() || node.isMissingNode()) {
      return null;
    }
    if (!node.isInt() || node.intValue() < 0) {
      throw row.wrong(READING, "has a count that is not a whole number from 0");
    }
    return node.intValue();
  }

  private static List<String> notScaledReasons(Row row) {
    return row.prose(NOT_SCALED) == null
        ? List.of()
        : row.json(NOT_SCALED).findValuesAsText("Code");
  }

  private static String statusCode(ActivityStatus status) {
    return switch (status) {
      case PENDING -> "Pending";
      case IN_PROGRESS -> "InProgress";
      case SUCCESSFUL -> "Successful";
      case OVERRIDDEN -> "Overridden";
      case UNFULFILLED -> "Unfulfilled";
      case FAILED, NOT_SCALED -> "Failed";
    };
  }

  private static void putIfAny(ObjectNode json, String name, @Nullable String value) {
    if (value != null && !value.isEmpty()) {
      json.put(name, value);
    }
  }
}
