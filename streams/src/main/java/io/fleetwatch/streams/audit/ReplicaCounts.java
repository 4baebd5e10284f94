package io.fleetwatch.streams.audit;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.TokenWindow;
import io.fleetwatch.schemas.state.DeploymentLedger;
import io.fleetwatch.schemas.state.Feed;
import io.fleetwatch.schemas.state.OpenWindow;
import io.fleetwatch.schemas.state.ReplicaDelta;
import io.fleetwatch.schemas.state.ReplicaLedger;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.plumbing.Outlet;
import java.time.Instant;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps each replica's windows and total, under the caps on how many there may be. */
final class ReplicaCounts {
  /** The name under which whatever is over a cap is counted. */
  static final String OVERFLOW = "(other)";

  private static final Logger LOG = LoggerFactory.getLogger(ReplicaCounts.class);

  private final AuditSettings settings;
  private final Outlet outlet;
  private final AuditStores.Staged<DeploymentLedger> deployments;
  private final AuditStores.Staged<ReplicaLedger> replicas;
  private final AuditStores.Staged<OpenWindow> windows;

  ReplicaCounts(AuditSettings settings, AuditStores stores, Outlet outlet) {
    this.settings = settings;
    this.outlet = outlet;
    deployments = stores.deployments;
    replicas = stores.replicas;
    windows = stores.windows;
  }

  /** Counts a delta, renaming it if it is over a cap. The caller stores the deployment. */
  void add(DeploymentLedger deployment, ReplicaDelta delta, long now) {
    delta.setDeployment(deployment.getDeployment());
    if (VerdictSums.isEmpty(delta.getCounts())) {
      // An announcement or a failed request, which often lacks the model's name.
      return;
    }
    ReplicaLedger replica = replicas.get(key(delta));
    if (replica == null) {
      replica = admit(deployment.getReplicas(), delta);
    }
    TokenTotal total = replica.getTotal();
    VerdictSums.add(total.getCounts(), delta.getCounts());
    if (delta.getFeed() == Feed.IMPORT) {
      TokenCounts imported = requireNonNullElseGet(total.getImported(), VerdictSums::none);
      VerdictSums.add(imported, delta.getCounts());
      total.setImported(imported);
    }
    total.setLastSeen(later(total.getLastSeen(), delta.getLatest()));
    total.setReceivedAt(
        later(requireNonNullElse(total.getReceivedAt(), Instant.EPOCH), delta.getReceived()));
    replica.setTouched(now);
    replicas.put(key(delta), replica);
    outlet.put(Topics.TOKEN_TOTALS, total);
    addToWindow(replica, delta, now);
  }

  private ReplicaLedger admit(Map<String, Integer> perModel, ReplicaDelta delta) {
    if (!perModel.containsKey(requireNonNullElse(delta.getModel(), ""))
        && perModel.size() - (perModel.containsKey(OVERFLOW) ? 1 : 0) >= settings.maxModels()) {
      delta.setModel(OVERFLOW);
    }
    ReplicaLedger known = replicas.get(key(delta));
    if (known == null
        && perModel.values().stream().mapToInt(n -> n).sum() >= settings.maxReplicas()) {
      delta.setReplica(OVERFLOW);
      known = replicas.get(key(delta));
    }
    if (known != null) {
      return known;
    }
    perModel.merge(requireNonNullElse(delta.getModel(), ""), 1, Integer::sum);
    ReplicaLedger replica = new ReplicaLedger();
    replica.setTotal(new TokenTotal());
    replica.getTotal().setDeployment(delta.getDeployment());
    replica.getTotal().setModel(delta.getModel());
    replica.getTotal().setReplica(delta.getReplica());
    replica.getTotal().setCounts(VerdictSums.none());
    replica.getTotal().setLastSeen(Instant.EPOCH);
    return replica;
  }

  private void addToWindow(ReplicaLedger replica, ReplicaDelta delta, long now) {
    long start = settings.windowStart(delta.getLatest());
    TokenWindow window = new TokenWindow();
    window.setDeployment(delta.getDeployment());
    window.setModel(delta.getModel());
    window.setReplica(delta.getReplica());
    window.setStart(Instant.ofEpochMilli(start));
    window.setWindowSeconds((int) settings.window().toSeconds());
    String key = Keys.of(window);
    OpenWindow open = windows.get(key);
    if (open == null && hasExpired(replica, start)) {
      // Starting it afresh would replace a whole window's counts with these few.
      LOG.warn("Tokens for an expired window are counted in totals alone: window={}", key);
      return;
    }
    TokenCounts counts = open == null ? VerdictSums.none() : open.getWindow().getCounts();
    VerdictSums.add(counts, delta.getCounts());
    window.setCounts(counts);
    window.setCoverage(VerdictSums.coverage(counts));
    window.setJudgedShare(VerdictSums.judgedShare(counts));
    window.setViolationRate(VerdictSums.violationRate(counts));
    boolean live = AlertEligibility.isLive(delta.getFeed()) || (open != null && open.getLive());
    windows.put(key, new OpenWindow(window, live, now));
    outlet.put(Topics.TOKEN_WINDOWS, window);
  }

  private static boolean hasExpired(ReplicaLedger replica, long start) {
    Long from = replica.getExpiredFrom();
    Long through = replica.getExpiredThrough();
    return from != null && through != null && start >= from && start <= through;
  }

  /** Whether a window has been idle for its retention, and is to be forgotten. */
  boolean expire(OpenWindow open, long now) {
    TokenWindow window = open.getWindow();
    long start = window.getStart().toEpochMilli();
    long end = start + window.getWindowSeconds() * 1000L;
    if (now - Math.max(end, open.getTouched()) < settings.windowRetention().toMillis()) {
      return false;
    }
    String key = Keys.join(window.getDeployment(), window.getModel(), window.getReplica());
    ReplicaLedger replica = open.getLive() ? replicas.get(key) : null;
    if (replica != null) {
      replica.setExpiredFrom(Math.min(start, requireNonNullElse(replica.getExpiredFrom(), start)));
      replica.setExpiredThrough(
          Math.max(start, requireNonNullElse(replica.getExpiredThrough(), start)));
      replicas.put(key, replica);
    }
    return true;
  }

  /** Whether a replica has been idle for its retention, and is to be forgotten. */
  boolean expire(String key, ReplicaLedger replica, long now) {
    if (now - replica.getTouched() < settings.idleRetention().toMillis()) {
      return false;
    }
    TokenTotal total = replica.getTotal();
    outlet.retract(Topics.TOKEN_TOTALS, key);
    DeploymentLedger deployment = deployments.get(total.getDeployment());
    if (deployment != null) {
      String model = requireNonNullElse(total.getModel(), "");
      deployment.getReplicas().computeIfPresent(model, (name, n) -> n == 1 ? null : n - 1);
      deployments.put(total.getDeployment(), deployment);
    }
    return true;
  }

  private static String key(ReplicaDelta delta) {
    return Keys.join(delta.getDeployment(), delta.getModel(), delta.getReplica());
  }

  private static Instant later(Instant time, long other) {
    return Instant.ofEpochMilli(Math.max(time.toEpochMilli(), other));
  }
}
