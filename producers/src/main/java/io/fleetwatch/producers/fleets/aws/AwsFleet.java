package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsCallException;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsFailure;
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
import java.time.Duration;
import java.time.Instant;
import java.util.List;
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
  private final Alarms alarms;
  private final Published published;
  private final RunWindows runs;
  private final CapacityBacklog backlog;
  private final AwsSignals signals;
  private final PolledFeed policyFeed;
  private final PolledFeed capacityFeed;
  private final PolledFeed activityFeed;
  private final PolledFeed alarmFeed;

  private volatile @Nullable Scaling scaling;
  private @Nullable Integer lastDesired;
  private Optional<String> lastRun = Optional.empty();
  private Instant alarmsReadAt = Instant.EPOCH;
  private boolean retired;

  AwsFleet(AwsFleetSettings settings, AwsClients aws, PollContext context) {
    this.id = settings.idIn(aws.region());
    this.settings = settings;
    this.context = context;
    this.api = FleetApi.of(settings.resource(), aws);
    this.alarms = new Alarms(aws);
    this.published = context.published(id);
    this.runs = context.runs(id);
    this.backlog = context.backlog(id);
    this.signals = new AwsSignals(id, settings, context);
    this.policyFeed = context.feed(PolledFeed.Kind.POLICY, id, POLICY_INTERVAL);
    this.capacityFeed =
        context.feed(PolledFeed.Kind.CAPACITY, id, settings.options().pollInterval());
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

  Optional<Runnable> due(PolledFeed.Kind kind) {
    if (kind == PolledFeed.Kind.POLICY) {
      noticeRun();
      return policyFeed.ifDue(this::readPolicy);
    }
    if (!policyFeed.tried()) {
      return Optional.empty();
    }
    return switch (kind) {
      case CAPACITY -> capacityFeed.ifDue(this::pollCounts);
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

  private void readPolicy() {
    try {
      FleetApi.Limits limits = api.limits();
      List<FleetApi.Policy> policies = api.policies();
      scaling = Scaling.of(settings, limits, policies, alarms.of(policies));
    } catch (AwsCallException e) {
      // After any other failure the policy is merely not known yet, and the last one published
      // holds.
      if (scaling == null && e.failure() == AwsFailure.DENIED) {
        scaling = Scaling.configured(settings);
      }
      throw e;
    }
  }

  private synchronized void pollCounts() {
    if (retired) {
      return;
    }
    FleetApi.Counts counts = api.counts();
    Instant now = context.now();
    if (!Objects.equals(counts.desired(), lastDesired)) {
      lastDesired = counts.desired();
      activityFeed.hurry();
      alarmFeed.hurry();
    }
    Scaling known = scaling;
    if (known != null) {
      signals.follow(known.load(), now);
    }
    CapacityPoll poll =
        CapacityPoll.newBuilder()
            .setTime(now)
            .setDesired(counts.desired())
            .setCurrent(counts.current())
            .build();
    backlog.publish(
        CapacityReport.newBuilder()
            .setFleet(id)
            .setPolls(List.of(poll))
            .setPolicy(known == null ? null : known.policy())
            .setPollIntervalSeconds((int) settings.options().pollInterval().toSeconds())
            .setReportsActivities(true)
            .setReportsMetrics(known == null || signals.any(now))
            .setCompleteThrough(now)
            .build());
  }

  private void readActivities() {
    Instant began = context.now();
    List<Activity> read = api.activities(published.activities().horizon(began));
    read.forEach(activity -> activity.setRunId(runs.runAt(activity.getTime()).orElse(null)));
    published
        .activities()
        .publishActivities(read, began.minus(ACTIVITY_LATENESS), began, context.outbox());
  }

  private void readAlarmHistory() {
    Scaling known = scaling;
    if (known != null && known.alarm() != null) {
      Instant began = context.now();
      Instant since = Published.withinBackfill(alarmsReadAt.minus(ActivityLedger.OVERLAP), began);
      published
          .activities()
          .publishTransitions(alarms.transitions(known.alarm(), since), began, context.outbox());
      alarmsReadAt = began;
    }
  }
}
