package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsCallException;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.failures.FailureReason;
import io.fleetwatch.producers.fleets.ActivityLedger;
import io.fleetwatch.producers.fleets.CapacityBacklog;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.PolledFeed;
import io.fleetwatch.producers.fleets.Published;
import io.fleetwatch.producers.fleets.RunWindows;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Polls one fleet on AWS. Its feeds run apart, so that one's failure costs only what it reads. */
final class AwsFleet implements AutoCloseable {
  private static final Duration POLICY_INTERVAL = Duration.ofMinutes(1);
  private static final Duration ACTIVITY_INTERVAL = Duration.ofSeconds(30);
  private static final Duration ALARM_INTERVAL = Duration.ofMinutes(1);

  /** How long after it was asked for an activity may first be listed. */
  private static final Duration ACTIVITY_LATENESS = Duration.ofMinutes(1);

  private final FleetId id;
  private final AwsFleetSettings settings;
  private final PollContext context;
  private final FleetApi api;
  private final AlarmHistory alarms;
  private final Published published;
  private final RunWindows runs;
  private final CapacityBacklog backlog;
  private final AwsSignals signals;
  private final PolledFeed policyFeed;
  private final PolledFeed capacityFeed;
  private final PolledFeed activityFeed;
  private final PolledFeed alarmFeed;

  private volatile @Nullable Scaling scaling;
  private volatile @Nullable Activity newestActivity;
  private volatile Instant countChanged = Instant.EPOCH;
  private @Nullable Integer lastDesired;
  private Optional<String> lastRun = Optional.empty();
  private final Map<String, Instant> alarmsReadAt = new HashMap<>();
  private boolean retired;

  AwsFleet(AwsFleetSettings settings, AwsClients aws, PollContext context) {
    this.id = settings.idIn(aws.region());
    this.settings = settings;
    this.context = context;
    this.api = FleetApi.of(settings.resource(), aws);
    this.alarms = new AlarmHistory(aws);
    this.published = context.published(id);
    this.runs = context.runs(id);
    this.backlog = context.backlog(id);
    this.signals = new AwsSignals(id, settings, context);
    this.policyFeed = context.alignedFeed(PolledFeed.Kind.POLICY, id, POLICY_INTERVAL);
    Duration pollInterval = settings.options().pollInterval();
    this.capacityFeed =
        switch (settings.resource().kind()) {
          case ECS_SERVICE, AUTO_SCALING_GROUP ->
              context.alignedFeed(PolledFeed.Kind.CAPACITY, id, pollInterval);
          // SageMaker describes one fleet in a call.
          case VARIANT, INFERENCE_COMPONENT ->
              context.feed(PolledFeed.Kind.CAPACITY, id, pollInterval);
        };
    this.activityFeed = context.feed(PolledFeed.Kind.ACTIVITIES, id, ACTIVITY_INTERVAL);
    this.alarmFeed = context.feed(PolledFeed.Kind.ALARMS, id, ALARM_INTERVAL);
  }

  FleetId id() {
    return id;
  }

  /** Its signals are read together with other fleets'. */
  AwsSignals signals() {
    return signals;
  }

  AwsResource resource() {
    return settings.resource();
  }

  /** The alarms that its policies had when they were last read. */
  List<String> alarmNames() {
    Scaling known = scaling;
    return known == null
        ? List.of()
        : known.policies().stream().flatMap(p -> p.alarms().stream()).toList();
  }

  /**
   * The work of one kind, if it is due. It must then be run.
   *
   * @param round shared with the other fleets whose work is due
   */
  Optional<Runnable> due(PolledFeed.Kind kind, Descriptions round) {
    if (kind == PolledFeed.Kind.POLICY) {
      noticeRun();
      return policyFeed.ifDue(() -> readPolicy(round));
    }
    if (!policyFeed.tried()) {
      return Optional.empty();
    }
    return switch (kind) {
      case CAPACITY -> capacityFeed.ifDue(() -> pollCounts(round));
      case ACTIVITIES -> activityFeed.ifDue(this::readActivities);
      case ALARMS -> alarmFeed.ifDue(this::readAlarmHistory);
      default -> Optional.empty();
    };
  }

  synchronized void retire() {
    backlog.publish(CapacityBacklog.retirement(id, context.now()));
    retired = true;
  }

  @Override
  public void close() {
    List.of(policyFeed, capacityFeed, activityFeed, alarmFeed, signals.feed())
        .forEach(PolledFeed::close);
  }

  /** A study changes the policy just before it starts a run. */
  private void noticeRun() {
    Optional<String> run = runs.runAt(context.now());
    if (!run.equals(lastRun)) {
      lastRun = run;
      policyFeed.hurry();
    }
  }

  private void readPolicy(Descriptions round) {
    try {
      scaling = Scaling.read(settings, api, round);
    } catch (AwsCallException e) {
      // After any other failure the policy is merely not known yet, and the last one published
      // holds.
      if (scaling == null && e.reason() == FailureReason.DENIED) {
        scaling = Scaling.configured(settings);
      }
      throw e;
    }
  }

  private synchronized void pollCounts(Descriptions round) {
    if (retired) {
      return;
    }
    FleetApi.Counts counts = api.counts(round);
    Instant now = counts.time();
    if (!Objects.equals(counts.desired(), lastDesired)) {
      lastDesired = counts.desired();
      countChanged = now;
      activityFeed.hurry();
      alarmFeed.hurry();
    }
    Scaling known = scaling;
    FleetPolicy policy = null;
    if (known != null) {
      policy = known.policyAt(counts.desired());
      signals.follow(policy, known.loads(), now);
    }
    CapacityPoll poll =
        new ExplainedPoll(known == null ? Scaling.configured(settings) : known, newestActivity)
            .of(counts);
    backlog.publish(
        CapacityReport.newBuilder()
            .setFleet(id)
            .setPolls(List.of(poll))
            .setPolicy(policy)
            .setPollIntervalSeconds((int) settings.options().pollInterval().toSeconds())
            .setReportsActivities(true)
            .setReportsMetrics(known == null || signals.any(now))
            .setCompleteThrough(now)
            .build());
  }

  private void readActivities() {
    Instant began = context.now();
    List<FleetApi.Logged> logged = api.activities(published.activities().horizon(began));
    newestActivity = ExplainedPoll.newestOf(logged);
    List<Activity> read = logged.stream().map(FleetApi.Logged::activity).toList();
    read.forEach(activity -> activity.setRunId(runs.runAt(activity.getTime()).orElse(null)));
    published
        .activities()
        .publishActivities(read, began.minus(ACTIVITY_LATENESS), began, context.outbox());
  }

  /** A history is billed and can't be batched, so it is read only when it may have changed. */
  private void readAlarmHistory() {
    Scaling known = scaling;
    List<ScaleOutAlarm> followed = known == null ? List.of() : known.followed();
    alarmsReadAt.keySet().retainAll(followed.stream().map(ScaleOutAlarm::name).toList());
    for (ScaleOutAlarm alarm : followed) {
      Instant began = context.now();
      Instant readAt = alarmsReadAt.getOrDefault(alarm.name(), Instant.EPOCH);
      Instant changed = Objects.requireNonNullElse(alarm.alarm().stateUpdatedTimestamp(), began);
      if (countChanged.isAfter(readAt) || changed.plus(ACTIVITY_LATENESS).isAfter(readAt)) {
        Instant since = Published.withinBackfill(readAt.minus(ActivityLedger.OVERLAP), began);
        published
            .activities()
            .publishTransitions(alarms.transitions(alarm.name(), since), began, context.outbox());
        alarmsReadAt.put(alarm.name(), began);
      }
    }
  }
}
