package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.tokens.TokenBatch;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The neighbourhoods of one partition's replicas, in bounded memory. */
final class Neighbourhoods {
  private static final int MAX_REPLICAS = 2000;
  private static final int MAX_IN_FLIGHT = 20_000;

  private record Replica(String deployment, @Nullable String name) {}

  private final Map<Replica, Neighbourhood> replicas = new HashMap<>();
  private int inFlight;
  private long latest;
  private long missedUntil;

  /** Notes a record, and gives its replica's neighbourhood. */
  Neighbourhood see(TokenBatch batch, long received) {
    latest = Math.max(latest, Math.min(batch.getTime().toEpochMilli(), received));
    Replica replica = new Replica(batch.getDeployment(), batch.getReplica());
    Neighbourhood neighbourhood = replicas.get(replica);
    if (neighbourhood == null) {
      if (replicas.size() == MAX_REPLICAS) {
        replicas.clear();
        inFlight = 0;
        missedBefore(received);
      }
      neighbourhood = new Neighbourhood(batch);
      replicas.put(replica, neighbourhood);
    }
    boolean room = inFlight < MAX_IN_FLIGHT;
    if (!room) {
      missedBefore(received);
    }
    inFlight -= neighbourhood.inFlight();
    neighbourhood.see(batch, room);
    inFlight += neighbourhood.inFlight();
    return neighbourhood;
  }

  /** Notes that requests announced before this time may be in flight unseen. */
  void missedBefore(long time) {
    missedUntil = time + Neighbourhood.PATIENCE;
  }

  /** Whether every request that this record's producer saw beside it is known here. */
  boolean knowsAllBeside(TokenBatch batch) {
    return batch.getStartedAt().toEpochMilli() >= missedUntil;
  }

  /** Forgets requests that never ended, and replicas that have gone. */
  void prune() {
    replicas.values().removeIf(replica -> replica.forgetBefore(latest - Neighbourhood.PATIENCE));
    inFlight = replicas.values().stream().mapToInt(Neighbourhood::inFlight).sum();
  }
}
