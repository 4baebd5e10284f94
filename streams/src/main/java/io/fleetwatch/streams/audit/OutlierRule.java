package io.fleetwatch.streams.audit;

import static java.util.stream.Collectors.joining;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.state.DeploymentLedger;
import io.fleetwatch.schemas.state.Feed;
import io.fleetwatch.schemas.state.PeerWatch;
import io.fleetwatch.schemas.state.ReplicaDelta;
import io.fleetwatch.schemas.state.ReplicaEndings;
import io.fleetwatch.schemas.tokens.Ending;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.alerts.Concern;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * When a replica's choices end badly far more often than its peers' do. A loop, a length limit or
 * an error is lawful in one request, and replicas may get different traffic, so this only warns.
 */
record OutlierRule(TokenAlertSettings settings) {
  private static final int MAX_REPLICAS = 256;
  private static final int MAX_NAMED = 8;

  /** The least by which a share must exceed the peers'. Half of it keeps the alert firing. */
  private static final double LEAST_EXCESS = 0.25;

  /** The chance that replicas with the same traffic differ so much, by Hoeffding's inequality. */
  private static final double CHANCE = 1e-9;

  private static final Map<Ending, String> BAD_ENDINGS =
      new EnumMap<>(
          Map.of(
              Ending.LENGTH, "stop at their length limit",
              Ending.LOOP, "end in a loop",
              Ending.ERROR, "fail with a 5xx"));

  record Outlier(String replica, Ending ending, double share, double peerShare) {}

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
    Map<String, Long> ofAll = new HashMap<>();
    Map<String, Map<String, Long>> byModel = new HashMap<>();
    for (ReplicaEndings replica : watch.getReplicas().values()) {
      Map<String, Long> recent = recent(replica);
      VerdictSums.add(ofAll, recent);
      if (replica.getModel() != null) {
        VerdictSums.add(byModel.computeIfAbsent(replica.getModel(), m -> new HashMap<>()), recent);
      }
    }
    List<Outlier> outliers = new ArrayList<>();
    new TreeMap<>(watch.getReplicas())
        .forEach(
            (name, replica) -> {
              // An error names no model, so a replica that only fails is held against all others.
              Map<String, Long> group = byModel.getOrDefault(replica.getModel(), ofAll);
              compare(name, recent(replica), group, watch.getAlert() != null, outliers);
            });
    return outliers;
  }

  private static void compare(
      String name,
      Map<String, Long> own,
      Map<String, Long> group,
      boolean firing,
      List<Outlier> to) {
    double choices = (double) VerdictSums.sum(own);
    double peerChoices = VerdictSums.sum(group) - choices;
    if (peerChoices == 0) {
      return;
    }
    double noise = Math.sqrt(-Math.log(CHANCE) * (1 / choices + 1 / peerChoices) / 2);
    for (Ending ending : BAD_ENDINGS.keySet()) {
      long count = own.getOrDefault(Records.word(ending), 0L);
      double share = count / choices;
      double peerShare = (group.getOrDefault(Records.word(ending), 0L) - count) / peerChoices;
      if (share - peerShare >= Math.max(noise, LEAST_EXCESS) / (firing ? 2 : 1)) {
        to.add(new Outlier(name, ending, share, peerShare));
      }
    }
  }

  static Concern concern(List<Outlier> outliers, String deployment) {
    List<Outlier> named = outliers.subList(0, Math.min(outliers.size(), MAX_NAMED));
    String replicas = named.stream().map(Outlier::replica).distinct().collect(joining(", "));
    return new Concern(
        Severity.WARNING,
        "Replies of %s end badly more often on %s than on other replicas"
            .formatted(deployment, replicas),
        named.stream().map(OutlierRule::describe).collect(joining(" ")),
        Map.of("replicas", replicas + (outliers.size() > MAX_NAMED ? ", and more" : "")),
        "Read a few of the replica's replies and its log. If it gets the same traffic as the"
            + " others, take it out of service and restart it.");
  }

  private static String describe(Outlier outlier) {
    return "On %s, %s of replies %s, against %s on the others."
        .formatted(
            outlier.replica,
            AlertText.percent(outlier.share),
            BAD_ENDINGS.get(outlier.ending),
            AlertText.percent(outlier.peerShare));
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
