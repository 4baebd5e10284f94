package io.fleetwatch.producers.fleets.kubernetes;

import io.fleetwatch.producers.fleets.CapacityBacklog;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.PolledFeed;
import io.fleetwatch.producers.fleets.Published;
import io.fleetwatch.producers.fleets.prometheus.PrometheusSignals;
import io.fleetwatch.producers.fleets.prometheus.SignalQueries;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Polls one fleet, on schedule and whenever a watch tells of a change. A read that fails publishes
 * nothing and moves no mark, so a lost cluster is a quiet source.
 */
final class FleetWatcher implements AutoCloseable {
  private static final int LONGEST_TEXT = 500;

  /** Of buckets and of changes, while Kafka is away: six hours of a few metrics. */
  private static final int MOST_WAITING = 5000;

  private static final int MOST_VERSIONS = 20;

  /** Pods are the largest thing that is read, and a deploy brings many polls. */
  private static final Duration SHORTFALL_LIFETIME = Duration.ofSeconds(5);

  private record Shortfall(String text, Instant read) {}

  private final HpaFleet fleet;
  private final FleetId id;
  private final ApiServer api;
  private final Supplier<Optional<ControllerLease>> lease;
  private final PollContext context;
  private final CapacityBacklog backlog;
  private final LoadBuckets buckets;
  private final CountChanges changes;
  private final PolledFeed capacityFeed;
  private final PolledFeed activityFeed;
  private final @Nullable PrometheusSignals signals;
  private final Queue<MetricPoint> waitingPoints = new ConcurrentLinkedQueue<>();
  private final Queue<Activity> waitingChanges = new ConcurrentLinkedQueue<>();

  /**
   * The HPA as a watch showed it. Its next sync may write over that before a late poll reads it.
   */
  private final Queue<Hpa> unreadVersions = new ConcurrentLinkedQueue<>();

  /** How far the waiting buckets and changes are complete. */
  private record Marks(Instant points, Instant changes) {}

  private volatile @Nullable Marks marks;
  private volatile @Nullable FleetObjects last;
  private @Nullable Shortfall shortfall;
  private boolean resumed;
  private boolean retired;

  FleetWatcher(
      HpaFleet fleet,
      ApiServer api,
      Supplier<Optional<ControllerLease>> lease,
      PollContext context) {
    this.fleet = fleet;
    this.id = fleet.id();
    this.api = api;
    this.lease = lease;
    this.context = context;
    this.backlog = context.backlog(id);
    this.buckets = new LoadBuckets(fleet.settings().syncPeriod());
    this.changes = new CountChanges();
    FleetOptions options = fleet.settings().options();
    this.capacityFeed = context.feed(PolledFeed.Kind.CAPACITY, id, options.pollInterval());
    this.activityFeed = context.feed(PolledFeed.Kind.ACTIVITIES, id, options.pollInterval());
    SignalQueries queries = fleet.settings().prometheus();
    this.signals =
        queries == null || queries.queries().isEmpty()
            ? null
            : new PrometheusSignals(id, queries, options, context);
  }

  Optional<Runnable> due(PolledFeed.Kind kind) {
    return switch (kind) {
      case CAPACITY -> capacityFeed.ifDue(this::poll);
      case ACTIVITIES -> activityFeed.ifDue(this::publishWaiting);
      // Only a load query must have a series, and this fleet has none.
      case METRICS -> signals == null ? Optional.empty() : signals.due(() -> false);
      default -> Optional.empty();
    };
  }

  Set<ApiResource.InNamespace> collections() {
    FleetObjects read = last;
    return read == null ? Set.of() : read.watched().keySet();
  }

  void changed(ApiServer.Change change) {
    FleetObjects read = last;
    ApiObject object = change.object();
    if (read != null && object.name().equals(read.watched().get(object.collection()))) {
      if (object.collection().equals(read.target().object().collection())) {
        changes.heard(change, context.now());
      } else if (change.fresh() && object.resource().equals(ApiResource.HPAS)) {
        keep(unreadVersions, List.of(new Hpa(object)), MOST_VERSIONS);
      }
      capacityFeed.hurry();
    }
  }

  /** Says that no more polls are to be expected. */
  synchronized void retire() {
    backlog.publish(CapacityBacklog.retirement(id, context.now()));
    retired = true;
  }

  @Override
  public void close() {
    capacityFeed.close();
    activityFeed.close();
    if (signals != null) {
      signals.close();
    }
  }

  private synchronized void poll() {
    if (retired) {
      return;
    }
    if (!resumed) {
      Published published = context.published(id);
      changes.resume(published.lastDesired(), published.pollsComplete());
      resumed = true;
    }
    FleetObjects before = last;
    for (Hpa version; before != null && (version = unreadVersions.poll()) != null; ) {
      keep(waitingPoints, buckets.ofVersion(version, before), MOST_WAITING);
    }
    Optional<ControllerLease> controller = lease.get();
    FleetObjects read = FleetObjects.read(api, fleet);
    Instant now = context.now();
    last = read;
    Hpa hpa = read.hpa();
    Optional<Hold> abandoned =
        controller.filter(l -> hpa != null && l.abandons(hpa)).map(ControllerLease::hold);
    if (abandoned.isPresent()) {
      buckets.skipTo(now);
    }
    keep(waitingPoints, buckets.after(read, now), MOST_WAITING);
    keep(waitingChanges, changes.after(read, now), MOST_WAITING);
    marks = new Marks(buckets.markAt(now), changes.markAt(now));
    if (!waitingChanges.isEmpty() || !waitingPoints.isEmpty()) {
      activityFeed.hurry();
    }
    if (changes.awaitsExplanation()) {
      capacityFeed.hurry();
    }
    Optional<Hold> hold = abandoned.or(read::hold);
    ScaleTarget target = read.target();
    CapacityPoll poll =
        CapacityPoll.newBuilder()
            .setTime(now)
            .setDesired(target.desired())
            .setCurrent(target.ready())
            .setUpdated(target.updated())
            .setReason(hold.map(Hold::reason).orElse(null))
            .setReasonText(cut(hold.map(Hold::words).orElse("")))
            .setShortfallText(cut(shortfall(target, now)))
            .build();
    backlog.publish(
        CapacityReport.newBuilder()
            .setFleet(id)
            .setPolls(List.of(poll))
            .setPolicy(read.policy())
            .setPollIntervalSeconds((int) fleet.settings().options().pollInterval().toSeconds())
            .setReportsActivities(true)
            .setReportsMetrics(true)
            .setCompleteThrough(now.plusMillis(1))
            .build());
  }

  /** The counts matter more than their explanation, so a failure here is only reported. */
  private String shortfall(ScaleTarget target, Instant now) {
    if (!target.isShort()) {
      shortfall = null;
      return "";
    }
    if (shortfall == null || !now.isBefore(shortfall.read().plus(SHORTFALL_LIFETIME))) {
      try {
        shortfall = new Shortfall(Pods.shortfall(api, target), now);
      } catch (PollException e) {
        shortfall = new Shortfall("The cause is unknown. " + PollException.describe(e), now);
      }
    }
    return shortfall.text();
  }

  private void publishWaiting() {
    Marks complete = marks;
    if (complete == null) {
      return;
    }
    Published published = context.published(id);
    List<Activity> activities = List.copyOf(waitingChanges);
    for (Activity activity : activities) {
      activity.setRunId(context.runs(id).runAt(activity.getTime()).orElse(null));
    }
    Instant now = context.now();
    published.activities().publishActivities(activities, complete.changes(), now, context.outbox());
    waitingChanges.removeAll(activities);
    List<MetricPoint> points = List.copyOf(waitingPoints);
    // Prometheus is read from the mark on, so where it has signals, the mark is left to it.
    published
        .metrics()
        .publish(points, signals == null ? complete.points() : null, now, context.outbox());
    waitingPoints.removeAll(Set.copyOf(points));
  }

  private static <T> void keep(Queue<T> waiting, List<T> more, int most) {
    waiting.addAll(more);
    for (int excess = waiting.size() - most; excess > 0; excess--) {
      waiting.poll();
    }
  }

  private static @Nullable String cut(String text) {
    return text.isEmpty() ? null : text.substring(0, Math.min(text.length(), LONGEST_TEXT));
  }
}
