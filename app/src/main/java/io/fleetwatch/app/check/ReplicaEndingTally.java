package io.fleetwatch.app.check;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.tokens.Ending;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.streams.tokens.PeerComparison;
import io.fleetwatch.streams.tokens.PeerComparison.Outlier;
import io.fleetwatch.streams.tokens.PeerComparison.Replica;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts how each replica's choices ended, over all that {@code check} reads. */
public final class ReplicaEndingTally {
  private static final int MAX_REPLICAS = 5000;

  private final Map<String, Map<String, Replica>> deployments = new TreeMap<>();
  private int replicas;

  public void add(TokenBatch batch) {
    Ending ending = batch.getEnding();
    String name = batch.getReplica();
    if (ending == null || name == null) {
      return;
    }
    Replica known = deployments.getOrDefault(batch.getDeployment(), Map.of()).get(name);
    if (known == null) {
      if (replicas == MAX_REPLICAS) {
        return;
      }
      replicas++;
      known = new Replica(name, null, new HashMap<>());
    }
    known.endings().merge(Records.word(ending), 1L, Long::sum);
    String model = batch.getModel() != null ? batch.getModel() : known.model();
    deployments
        .computeIfAbsent(batch.getDeployment(), unused -> new HashMap<>())
        .put(name, new Replica(name, model, known.endings()));
  }

  /** A sentence or two for each way in which a replica stands out from its peers. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    deployments.forEach(
        (deployment, peers) -> {
          for (Outlier outlier : PeerComparison.outliers(List.copyOf(peers.values()), false)) {
            warnings.add(
                "Warning: a replica of %s stands out. %s"
                    .formatted(deployment, outlier.describe()));
          }
        });
    return warnings;
  }
}
