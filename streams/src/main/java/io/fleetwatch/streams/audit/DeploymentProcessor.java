package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.state.DeploymentLedger;
import io.fleetwatch.schemas.state.ModelWatch;
import io.fleetwatch.schemas.state.ReplicaDelta;
import io.fleetwatch.schemas.state.ReplicaDeltas;
import io.fleetwatch.schemas.state.SourceWatch;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.alerts.AlertIdentity;
import io.fleetwatch.streams.alerts.Concern;
import io.fleetwatch.streams.alerts.SetAside;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.plumbing.RuleFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * The second stage: adds a deployment's deltas to its windows and totals, and runs its alerts. It
 * works in steps that each take effect whole or not at all. Counting and alerting are separate
 * steps, so a fault in an alert's rule loses no count.
 */
final class DeploymentProcessor implements Processor<String, ReplicaDeltas, String, Outlet.Item> {
  /** How long the sweeps leave a deployment alone after a failure, which they would only repeat. */
  private static final Duration REST = Duration.ofMinutes(1);

  /** How long a deployment must go without a failure for the alert about it to resolve. */
  private static final Duration RECOVERY = Duration.ofMinutes(10);

  private final AuditSettings settings;
  private final Map<String, Long> restingUntil = new HashMap<>();
  private ProcessorContext<String, Outlet.Item> context;
  private Outlet outlet;
  private AuditStores stores;
  private long listeningSince;

  @SuppressWarnings("NullAway.Init") // Streams calls init first.
  DeploymentProcessor(AuditSettings settings) {
    this.settings = settings;
  }

  @Override
  public void init(ProcessorContext<String, Outlet.Item> context) {
    this.context = context;
    outlet = new Outlet(context);
    stores = new AuditStores(context::getStateStore);
    listeningSince = -1;
    context.schedule(Duration.ofSeconds(1), PunctuationType.WALL_CLOCK_TIME, this::sweep);
  }

  @Override
  public void process(Record<String, ReplicaDeltas> record) {
    long now = context.currentSystemTimeMs();
    listen(now);
    String name = trackedName(record.key());
    List<ReplicaDelta> deltas = record.value().getDeltas();
    step(name, now, out -> count(deployment(name), deltas, ledger(out), now));
    step(name, now, out -> alert(deployment(name), deltas, alerts(out), now));
    for (ReplicaDelta delta : deltas) {
      String failure = delta.getFailure();
      if (failure != null) {
        setAside(name, failure, now);
      }
    }
  }

  private void count(
      DeploymentLedger deployment, List<ReplicaDelta> deltas, ReplicaCounts ledger, long now) {
    deltas.forEach(delta -> ledger.add(deployment, delta, now));
    stores.deployments.put(deployment.getDeployment(), deployment);
  }

  private void alert(
      DeploymentLedger deployment, List<ReplicaDelta> deltas, TokenAlerts alerts, long now) {
    String name = deployment.getDeployment();
    Map<String, ModelWatch> touched = new HashMap<>();
    for (ReplicaDelta delta : deltas) {
      alerts.observe(deployment, delta, now);
      if (AlertEligibility.isLive(delta.getFeed()) && !VerdictSums.isEmpty(delta.getCounts())) {
        alerts.observe(watch(touched, name, delta.getModel(), now), delta, now);
      }
      if (delta.getLateNeighbour()) {
        // The latecomer may be a bare announcement, which does not say which model it shared.
        for (String model : deployment.getReplicas().keySet()) {
          ModelWatch watch = watch(touched, name, model.isEmpty() ? null : model, now);
          LeakRule.doubtSolitude(watch.getGreedy());
        }
      }
    }
    touched.forEach(
        (key, watch) -> {
          alerts.review(watch, now);
          stores.models.put(key, watch);
        });
    alerts.review(deployment, listeningSince, now);
    stores.deployments.put(name, deployment);
  }

  private void sweep(long now) {
    listen(now);
    restingUntil.values().removeIf(until -> until <= now);
    stores.windows.sweep(
        (key, open) ->
            expires(open.getWindow().getDeployment(), now, out -> ledger(out).expire(open, now)));
    stores.replicas.sweep(
        (key, replica) ->
            expires(
                replica.getTotal().getDeployment(),
                now,
                out -> ledger(out).expire(key, replica, now)));
    stores.models.sweep(
        (key, watch) ->
            expires(watch.getDeployment(), now, out -> tick(key, watch, alerts(out), now)));
    stores.deployments.sweep(
        (name, deployment) -> expires(name, now, out -> tick(deployment, out, now)));
  }

  /** Runs one entry's step of a sweep, and tells whether the entry is to be deleted. */
  private boolean expires(String deployment, long now, Predicate<Outlet> rule) {
    boolean[] expired = {false};
    return !restingUntil.containsKey(deployment)
        && step(deployment, now, out -> expired[0] = rule.test(out))
        && expired[0];
  }

  private boolean step(String deployment, long now, Consumer<Outlet> rule) {
    Optional<RuleFailure> failure = stores.step(outlet, rule);
    if (failure.isPresent()) {
      restingUntil.put(deployment, now + REST.toMillis());
      setAside(deployment, failure.get().detail(), now);
    }
    return failure.isEmpty();
  }

  private void setAside(String name, String failure, long now) {
    stores.step(outlet, out -> noteFailure(deployment(name), failure, out, now));
  }

  private void noteFailure(DeploymentLedger deployment, String failure, Outlet out, long now) {
    String name = deployment.getDeployment();
    deployment.setFailed(now);
    if (deployment.getFailure() == null) {
      Concern concern =
          SetAside.concern(
              "Some traffic of " + name,
              "Its token counts may fall short, and its token alerts may not fire or resolve.",
              failure);
      Alert alert =
          new AlertIdentity(AlertKind.RULE_FAILED, Map.of("deployment", name))
              .next(null, concern, Instant.ofEpochMilli(now))
              .orElseThrow();
      out.put(Topics.ALERTS, alert);
      deployment.setFailure(alert);
    }
    stores.deployments.put(name, deployment);
  }

  private ReplicaCounts ledger(Outlet out) {
    return new ReplicaCounts(settings, stores, out);
  }

  private TokenAlerts alerts(Outlet out) {
    return new TokenAlerts(settings.alerts(), alert -> out.put(Topics.ALERTS, alert));
  }

  /** The clock that {@code init} sees can be stale, so listening starts with the first work. */
  private void listen(long now) {
    listeningSince = listeningSince < 0 ? now : listeningSince;
  }

  private String trackedName(String name) {
    if (stores.deployments.size() < settings.maxDeployments()
        || stores.deployments.get(name) != null) {
      return name;
    }
    // Two tasks that wrote one key would overwrite each other's counts.
    int partition = context.taskId().partition();
    return partition == 0 ? ReplicaCounts.OVERFLOW : ReplicaCounts.OVERFLOW + partition;
  }

  private DeploymentLedger deployment(String name) {
    DeploymentLedger known = stores.deployments.get(name);
    return known != null ? known : new DeploymentLedger(name, new HashMap<>(), new SourceWatch());
  }

  private ModelWatch watch(
      Map<String, ModelWatch> touched, String deployment, @Nullable String model, long now) {
    return touched.computeIfAbsent(
        Keys.join(deployment, model),
        key -> {
          ModelWatch known = stores.models.get(key);
          return known != null ? known : TokenAlerts.fresh(deployment, model, now);
        });
  }

  /** Publishes what the passing of time has changed, and tells whether the model has expired. */
  private boolean tick(String key, ModelWatch watch, TokenAlerts alerts, long now) {
    if (isIdle(watch.getTouched(), now)) {
      alerts.abandon(watch, now);
      return true;
    }
    if (alerts.review(watch, now)) {
      stores.models.put(key, watch);
    }
    return false;
  }

  private boolean tick(DeploymentLedger deployment, Outlet out, long now) {
    TokenAlerts alerts = alerts(out);
    Alert failure = deployment.getFailure();
    if (failure != null && now - deployment.getFailed() >= RECOVERY.toMillis()) {
      AlertIdentity.of(failure)
          .next(failure, null, Instant.ofEpochMilli(now))
          .ifPresent(resolved -> out.put(Topics.ALERTS, resolved));
      deployment.setFailure(null);
      stores.deployments.put(deployment.getDeployment(), deployment);
    }
    SourceWatch source = deployment.getSource();
    if (failure == null && deployment.getReplicas().isEmpty() && isIdle(source.getHeard(), now)) {
      alerts.abandon(source.getAlert(), now);
      return true;
    }
    if (alerts.review(deployment, listeningSince, now)) {
      stores.deployments.put(deployment.getDeployment(), deployment);
    }
    return false;
  }

  private boolean isIdle(long since, long now) {
    return now - since >= settings.idleRetention().toMillis();
  }
}
