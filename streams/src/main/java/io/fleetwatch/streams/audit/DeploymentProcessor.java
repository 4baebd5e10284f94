package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.state.DeploymentLedger;
import io.fleetwatch.schemas.state.ModelWatch;
import io.fleetwatch.schemas.state.ReplicaDelta;
import io.fleetwatch.schemas.state.ReplicaDeltas;
import io.fleetwatch.schemas.state.SourceWatch;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.plumbing.Outlet;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** The second stage: adds a deployment's deltas to its windows and totals, and runs its alerts. */
final class DeploymentProcessor implements Processor<String, ReplicaDeltas, String, Outlet.Item> {
  private final AuditSettings settings;
  private ProcessorContext<String, Outlet.Item> context;
  private KeyValueStore<String, DeploymentLedger> deployments;
  private KeyValueStore<String, ModelWatch> models;
  private ReplicaCounts ledger;
  private TokenAlerts alerts;
  private long listeningSince;

  @SuppressWarnings("NullAway.Init") // Streams calls init first.
  DeploymentProcessor(AuditSettings settings) {
    this.settings = settings;
  }

  @Override
  public void init(ProcessorContext<String, Outlet.Item> context) {
    this.context = context;
    Outlet outlet = new Outlet(context);
    deployments = context.getStateStore(TokenTopology.DEPLOYMENTS);
    models = context.getStateStore(TokenTopology.MODELS);
    ledger = new ReplicaCounts(settings, context, outlet);
    alerts = new TokenAlerts(settings.alerts(), alert -> outlet.put(Topics.ALERTS, alert));
    listeningSince = -1;
    StoreSweep<ModelWatch> modelSweep = new StoreSweep<>(models);
    StoreSweep<DeploymentLedger> deploymentSweep = new StoreSweep<>(deployments);
    context.schedule(
        Duration.ofSeconds(1),
        PunctuationType.WALL_CLOCK_TIME,
        now -> {
          listen(now);
          ledger.expire(now);
          modelSweep.advance((key, model) -> tick(key, model, now));
          deploymentSweep.advance((key, deployment) -> tick(deployment, now));
        });
  }

  @Override
  public void process(Record<String, ReplicaDeltas> record) {
    long now = context.currentSystemTimeMs();
    listen(now);
    DeploymentLedger deployment = deployment(record.key());
    String name = deployment.getDeployment();
    Map<String, ModelWatch> touched = new HashMap<>();
    for (ReplicaDelta delta : record.value().getDeltas()) {
      ledger.add(deployment, delta, now);
      alerts.observe(deployment.getSource(), delta, now);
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
          models.put(key, watch);
        });
    alerts.review(name, deployment.getSource(), listeningSince, now);
    deployments.put(name, deployment);
  }

  /** The clock that {@code init} sees can be stale, so listening starts with the first work. */
  private void listen(long now) {
    listeningSince = listeningSince < 0 ? now : listeningSince;
  }

  private DeploymentLedger deployment(String name) {
    DeploymentLedger known = deployments.get(name);
    // The count is exact for a store in memory.
    if (known == null && deployments.approximateNumEntries() >= settings.maxDeployments()) {
      // Two tasks that wrote one key would overwrite each other's counts.
      int partition = context.taskId().partition();
      name = partition == 0 ? ReplicaCounts.OVERFLOW : ReplicaCounts.OVERFLOW + partition;
      known = deployments.get(name);
    }
    return known != null ? known : new DeploymentLedger(name, new HashMap<>(), new SourceWatch());
  }

  private ModelWatch watch(
      Map<String, ModelWatch> touched, String deployment, @Nullable String model, long now) {
    return touched.computeIfAbsent(
        Keys.join(deployment, model),
        key -> {
          ModelWatch known = models.get(key);
          return known != null ? known : TokenAlerts.fresh(deployment, model, now);
        });
  }

  /** Publishes what the passing of time has changed, and tells whether the model has expired. */
  private boolean tick(String key, ModelWatch watch, long now) {
    if (isIdle(watch.getTouched(), now)) {
      alerts.abandon(watch, now);
      return true;
    }
    if (alerts.review(watch, now)) {
      models.put(key, watch);
    }
    return false;
  }

  private boolean tick(DeploymentLedger deployment, long now) {
    SourceWatch source = deployment.getSource();
    if (deployment.getReplicas().isEmpty() && isIdle(source.getHeard(), now)) {
      alerts.abandon(source.getAlert(), now);
      return true;
    }
    if (alerts.review(deployment.getDeployment(), source, listeningSince, now)) {
      deployments.put(deployment.getDeployment(), deployment);
    }
    return false;
  }

  private boolean isIdle(long since, long now) {
    return now - since >= settings.idleRetention().toMillis();
  }
}
