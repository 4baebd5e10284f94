package io.fleetwatch.producers.fleets;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.FleetId;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One fleet's published activities and alarm transitions, as far back as they are read again. */
public final class ActivityLedger {
  /** How far behind its mark a history is read again, in case AWS listed something very late. */
  public static final Duration OVERLAP = Duration.ofMinutes(15);

  /** An activity may hold 8 KB of prose, and a record should stay under Kafka's 1 MB. */
  private static final int PER_REPORT = 100;

  private final FleetId fleet;
  private final Map<String, Activity> activities = new HashMap<>();
  private final Set<AlarmTransition> transitions = new HashSet<>();
  private @Nullable Instant complete;
  private Instant horizon = Instant.EPOCH;

  ActivityLedger(FleetId fleet) {
    this.fleet = fleet;
  }

  /** Activities from here on may be new, or may have changed their status. */
  public synchronized Instant horizon(Instant now) {
    return Published.withinBackfill(horizon, now);
  }

  /** Publishes those of the activities that are new or changed, and the mark. */
  public void publishActivities(
      List<Activity> read, Instant mark, Instant now, ReportPublisher outbox) {
    outbox.publish(
        Topics.ACTIVITIES,
        changed(read, now),
        PER_REPORT,
        (some, last) ->
            report(now).setActivities(some).setCompleteThrough(last ? mark : null).build(),
        this::remember);
  }

  /** Publishes those of the transitions that are new. */
  public void publishTransitions(List<AlarmTransition> read, Instant now, ReportPublisher outbox) {
    List<AlarmTransition> unseen = unseen(read);
    if (!unseen.isEmpty()) {
      outbox.publish(
          Topics.ACTIVITIES,
          unseen,
          PER_REPORT,
          (some, last) -> report(now).setAlarmTransitions(some).build(),
          this::remember);
    }
  }

  synchronized void remember(ActivityReport report) {
    report.getActivities().forEach(activity -> activities.put(activity.getActivityId(), activity));
    transitions.addAll(report.getAlarmTransitions());
    complete = Published.advance(complete, report.getCompleteThrough(), report.getObservedAt());
    Instant next = complete == null ? horizon : complete.minus(OVERLAP);
    for (Activity activity : activities.values()) {
      if (unfinished(activity) && activity.getTime().isBefore(next)) {
        next = activity.getTime();
      }
    }
    horizon =
        Published.withinBackfill(next.isAfter(horizon) ? next : horizon, report.getObservedAt());
    activities.values().removeIf(activity -> activity.getTime().isBefore(horizon));
    Instant oldest = Published.withinBackfill(Instant.EPOCH, report.getObservedAt());
    transitions.removeIf(transition -> transition.getTime().isBefore(oldest));
  }

  private synchronized List<Activity> changed(List<Activity> read, Instant now) {
    Instant oldest = horizon(now);
    return read.stream()
        .filter(activity -> !activity.getTime().isBefore(oldest))
        .filter(activity -> !activity.equals(activities.get(activity.getActivityId())))
        // A new activity pushes the last of one page onto the next.
        .distinct()
        .sorted(Comparator.comparing(Activity::getTime))
        .toList();
  }

  private synchronized List<AlarmTransition> unseen(List<AlarmTransition> read) {
    return read.stream()
        .filter(transition -> !transitions.contains(transition))
        .distinct()
        .toList();
  }

  private ActivityReport.Builder report(Instant now) {
    return ActivityReport.newBuilder().setFleet(fleet).setObservedAt(now);
  }

  public static boolean unfinished(Activity activity) {
    return activity.getStatus() == ActivityStatus.PENDING
        || activity.getStatus() == ActivityStatus.IN_PROGRESS;
  }
}
