package io.fleetwatch.streams.audit;

import static java.util.stream.Collectors.joining;

import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.state.DeploymentLedger;
import io.fleetwatch.schemas.state.Feed;
import io.fleetwatch.schemas.state.PeerWatch;
import io.fleetwatch.schemas.state.ReplicaDelta;
import io.fleetwatch.schemas.state.ReplicaEndings;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.alerts.Concern;
import io.fleetwatch.streams.tokens.PeerComparison;
import io.fleetwatch.streams.tokens.PeerComparison.Outlier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps each replica's recent endings, and warns of those that a {@link PeerComparison} finds. */
record OutlierRule(TokenAlertSettings settings) {
  private static final int MAX_REPLICAS = 256;
  private static final int MAX_NAMED = 8;

  void observe(DeploymentLedger deployment, ReplicaDelta delta, long now) {
    String name = delta.getReplica();
    // A probe's requests are unlike users', and go to one replica.
    boolean ordinary = delta.getFeed() == Feed.STANDING || delta.getFeed() == Feed.PUSHED;
    if (!ordinary || name == null || delta.getEndings().isEmpty()) {
      return;
    }
    PeerWatch watch = deployment.getPeers();
    if (watch == null) {
      watch = new PeerWatch(now, new HashMap<>(), null);
      deployment.setPeers(watch);
    }
    age(watch, now);
    Map<String, ReplicaEndings> replicas = watch.getReplicas();
    if (replicas.size() < MAX_REPLICAS || replicas.containsKey(name)) {
      ReplicaEndings replica =
          replicas.computeIfAbsent(
              name, unused -> new ReplicaEndings(null, new HashMap<>(), new HashMap<>()));
      VerdictSums.add(replica.getNewer(), delta.getEndings());
      if (delta.getModel() != null) {
        replica.setModel(delta.getModel());
      }
    }
  }

  /** The replicas that stand out now, in order of name. */
  List<Outlier> review(PeerWatch watch, long now) {
    age(watch, now);
    List<PeerComparison.Replica> replicas = new ArrayList<>();
    watch
        .getReplicas()
        .forEach(
            (name, endings) ->
                replicas.add(
                    new PeerComparison.Replica(name, endings.getModel(), recent(endings))));
    return PeerComparison.outliers(replicas, watch.getAlert() != null);
  }

  static Concern concern(List<Outlier> outliers, String deployment) {
    List<Outlier> named = outliers.subList(0, Math.min(outliers.size(), MAX_NAMED));
    String replicas = named.stream().map(Outlier::replica).distinct().collect(joining(", "));
    return new Concern(
        Severity.WARNING,
        "Replies of %s end badly more often on %s than on other replicas"
            .formatted(deployment, replicas),
        named.stream().map(Outlier::describe).collect(joining(" ")),
        Map.of("replicas", replicas + (outliers.size() > MAX_NAMED ? ", and more" : "")),
        "Read a few of the replica's replies and its log. If it gets the same traffic as the"
            + " others, take it out of service and restart it.");
  }

  private void age(PeerWatch watch, long now) {
    long half = Math.max(1, settings.coverageWindow().toMillis() / 2);
    long halves = (now - watch.getSince()) / half;
    if (halves > 0) {
      watch.setSince(watch.getSince() + halves * half);
      watch.getReplicas().values().removeIf(replica -> halves > 1 || replica.getNewer().isEmpty());
      for (ReplicaEndings replica : watch.getReplicas().values()) {
        replica.setOlder(replica.getNewer());
        replica.setNewer(new HashMap<>());
      }
    }
  }

  private static Map<String, Long> recent(ReplicaEndings replica) {
    Map<String, Long> both = new HashMap<>(replica.getOlder());
    VerdictSums.add(both, replica.getNewer());
    return both;
  }
}
