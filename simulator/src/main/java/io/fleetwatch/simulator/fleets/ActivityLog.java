package io.fleetwatch.simulator.fleets;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.Trigger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** AWS's log of scaling activities: each state of each, in the order that they came about. */
final class ActivityLog {
  private final List<Activity> states = new ArrayList<>();
  private @Nullable Activity inProgress;

  /** Logs a new activity. It overrides one in progress if it is in progress itself. */
  void add(int second, Activity.Builder fields) {
    Activity activity =
        fields.setActivityId("activity-" + states.size()).setTime(FleetDay.time(second)).build();
    if (activity.getStatus() == ActivityStatus.IN_PROGRESS) {
      end(ActivityStatus.OVERRIDDEN);
      inProgress = activity;
    }
    states.add(activity);
  }

  /** A repeated reason for not scaling keeps its first row. */
  void notScaled(int second, String alarm, String reason) {
    if (states.isEmpty() || !reason.equals(states.get(states.size() - 1).getStatusMessage())) {
      add(second, byPolicy(alarm, ActivityStatus.NOT_SCALED).setStatusMessage(reason));
    }
  }

  /** Ends the activity in progress, if there is one. */
  void end(ActivityStatus status) {
    if (inProgress != null) {
      states.add(Activity.newBuilder(inProgress).setStatus(status).build());
      inProgress = null;
    }
  }

  List<Activity> states() {
    return states;
  }

  static Activity.Builder byPolicy(String alarm, ActivityStatus status) {
    return Activity.newBuilder()
        .setTrigger(Trigger.POLICY)
        .setPolicy(alarm)
        .setAlarm(alarm)
        .setStatus(status);
  }
}
