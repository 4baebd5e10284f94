package io.fleetwatch.producers.fleets.kubernetes;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.Trigger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says who changed a fleet's desired count, and when.
 *
 * <p>An HPA claims a change in its status, to the second. For any other, the API server notes the
 * program that made it, and a watch tells the time. Programs have other names on other
 * distributions, so an autoscaler is known as whichever program writes its status.
 */
final class CountChanges {
  /** An HPA's status, or a watch's word, may come this long after the count has changed. */
  static final Duration PATIENCE = Duration.ofSeconds(3);

  private @Nullable Integer count;

  /** Decisions in this second and before are accounted for. */
  private @Nullable Instant claimedThrough;

  private @Nullable Instant unexplainedSince;
  private long heardGeneration;
  private @Nullable Instant heardAt;

  /** Takes up from the last poll before a restart, if there was one. */
  synchronized void resume(@Nullable Integer lastCount, @Nullable Instant lastPoll) {
    this.count = lastCount;
    this.claimedThrough = lastPoll == null ? null : lastPoll.minus(PATIENCE);
  }

  /** Notes when a watch first showed a new spec of the target. */
  synchronized void heard(ApiServer.Change change, Instant now) {
    long generation = change.object().generation();
    if (generation != heardGeneration) {
      heardAt = change.fresh() && generation == heardGeneration + 1 ? now : null;
      heardGeneration = generation;
    }
  }

  /** No change before this will follow a read at the time. */
  synchronized Instant markAt(Instant read) {
    return Objects.requireNonNullElse(unexplainedSince, read).minus(PATIENCE);
  }

  /** Whether the count has changed, and the next read may say who changed it. */
  synchronized boolean awaitsExplanation() {
    return unexplainedSince != null;
  }

  /** The changes that this read explains. */
  synchronized List<Activity> after(FleetObjects read, Instant now) {
    if (heardGeneration == 0) {
      // A watch that began before the fleet's first read told nobody where its target stood.
      heardGeneration = read.target().generation();
    }
    List<Activity> changes = new ArrayList<>();
    Hpa hpa = read.hpa();
    Instant scaled = hpa == null ? null : hpa.lastScaled();
    if (hpa != null
        && scaled != null
        && (claimedThrough == null || scaled.isAfter(claimedThrough))) {
      claimedThrough = scaled;
      if (count != null && count != hpa.countAfterSync() && standsAsDecided(hpa, read.target())) {
        changes.add(claimed(read, hpa, scaled, count));
        count = hpa.countAfterSync();
      }
    }
    int desired = read.target().desired();
    if (count != null && count != desired) {
      Instant since = Objects.requireNonNullElse(unexplainedSince, now);
      Instant heard = heardGeneration == read.target().generation() ? heardAt : null;
      boolean byHpa = hpa != null && wrote(hpa.object(), read.target());
      boolean byPolicy = byHpa || isKedas(read, count);
      boolean mayBeClaimed = byHpa || (hpa != null && read.target().scaledBy().isEmpty());
      if ((mayBeClaimed || (byPolicy && heard == null)) && now.isBefore(since.plus(PATIENCE))) {
        unexplainedSince = since;
        return changes;
      }
      // A decision of unknown time is left to the polls, which state how uncertain it is.
      if (!byPolicy || heard != null) {
        Instant time = heard != null && heard.isBefore(since) ? heard : since;
        changes.add(unclaimed(read, byPolicy, time, count));
      }
    }
    count = desired;
    unexplainedSince = null;
    return changes;
  }

  /** After a gap in the reads, a later sync may have adopted a count that someone else set. */
  private static boolean standsAsDecided(Hpa hpa, ScaleTarget target) {
    return hpa.countBeforeSync() != hpa.countAfterSync()
        || target.scaledBy().isEmpty()
        || wrote(hpa.object(), target);
  }

  private static boolean wrote(ApiObject autoscaler, ScaleTarget target) {
    return target.scaledBy().filter(autoscaler.statusWriters()::contains).isPresent();
  }

  /**
   * KEDA also sets the count when someone pauses it or raises its minimum, which is no decision.
   */
  private static boolean isKedas(FleetObjects read, int before) {
    ScaledObject keda = read.keda();
    ScaleTarget target = read.target();
    if (keda == null || keda.paused()) {
      return false;
    }
    return target.desired() == 0
        ? keda.idleCount() == 0 && !keda.active()
        : wrote(keda.object(), target) && before >= keda.idleCount();
  }

  private static Activity claimed(FleetObjects read, Hpa hpa, Instant second, int lastSeen) {
    int after = hpa.countAfterSync();
    int before = hpa.countBeforeSync() == after ? lastSeen : hpa.countBeforeSync();
    Integer max = hpa.max();
    boolean newLimits = before < hpa.min() || (max != null && before > max);
    // The end of the second, so that a lag is never understated and no decision precedes its cause.
    return activity(read, !newLimits, second.plusMillis(999), before, after)
        .setActivityId("hpa-" + second.getEpochSecond())
        .setCause(
            newLimits
                ? "The HPA brought the count within its minimum and maximum"
                : "The HPA scaled " + read.target().describe())
        .build();
  }

  private static Activity unclaimed(FleetObjects read, boolean byPolicy, Instant time, int before) {
    ScaleTarget target = read.target();
    return activity(read, byPolicy, time, before, target.desired())
        .setActivityId("generation-" + target.generation())
        .setCause(
            target.scaledBy().orElse(byPolicy ? "KEDA" : "Someone")
                + " scaled "
                + target.describe())
        .build();
  }

  private static Activity.Builder activity(
      FleetObjects read, boolean byPolicy, Instant time, int before, int after) {
    return Activity.newBuilder()
        .setTime(time)
        .setTrigger(byPolicy ? Trigger.POLICY : Trigger.OTHER)
        .setPolicy(byPolicy ? read.fleet().name() : null)
        .setStatus(ActivityStatus.SUCCESSFUL)
        .setPreviousDesired(before)
        .setDesired(after);
  }
}
