package io.fleetwatch.streams.tokens;

import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Judges records in the order they were made, and carries evidence from a choice's record to its
 * next, and from request to request on a replica. What it forgets, by a limit or a restart, can
 * delay an accusation but never cause one. It is for one thread at a time.
 */
public final class SequenceJudge {
  private static final int MAX_CHOICES = 20_000;
  private static final int MAX_SUMMED = 20_000;
  private static final int MAX_REPLICAS = 5000;

  private record ChoiceKey(String deployment, String exchange, int index) {}

  private record ReplicaKey(String deployment, @Nullable String model, @Nullable String name) {}

  /** Kept apart because it is nearly always empty, which spares greedy records a look-up. */
  private final Map<ChoiceKey, Streaks> greedy = new LinkedHashMap<>();

  private final Map<ChoiceKey, Streaks> sampled = new LinkedHashMap<>();
  private final Map<ReplicaKey, HeatEvidence> replicas = new LinkedHashMap<>(16, 0.75f, true);

  /** Hashes of the records in the replicas' sums. Two that collide only cost some evidence. */
  private final Map<Integer, Boolean> summed = new LinkedHashMap<>();

  /** Judges a record whose columns have no {@link TokenColumns#fault}. */
  public Judgement judge(TokenBatch batch) {
    boolean isGreedy = batch.getSampling().getGreedy();
    Map<ChoiceKey, Streaks> open = isGreedy ? greedy : sampled;
    Streaks streaks =
        open.isEmpty() || batch.getFirstPosition() == 0 ? null : open.remove(choice(batch));
    if (streaks == null || streaks.next != batch.getFirstPosition()) {
      streaks = new Streaks();
    }
    Judgement judgement = Judge.judge(batch, streaks, isGreedy ? null : replica(batch));
    streaks.next = batch.getFirstPosition() + TokenColumns.size(batch);
    if (!batch.getLast() && streaks.next > 0 && (!isGreedy || streaks.degenerate > 0)) {
      open.put(choice(batch), streaks);
      trim(open, MAX_CHOICES);
    }
    return judgement;
  }

  /**
   * Requests with one seed repeat each other's luck, and so does an exchange that is read twice. A
   * sum would take that for a bias.
   */
  private @Nullable HeatEvidence replica(TokenBatch batch) {
    if (!batch.getSampling().getFreshDraws()
        || TokenColumns.size(batch) == 0
        || summed.put(
                Objects.hash(
                    batch.getFirstPosition(),
                    batch.getChoice(),
                    batch.getDeployment(),
                    batch.getExchangeId()),
                true)
            != null) {
      return null;
    }
    trim(summed, MAX_SUMMED);
    ReplicaKey key = new ReplicaKey(batch.getDeployment(), batch.getModel(), batch.getReplica());
    HeatEvidence heat = replicas.computeIfAbsent(key, unused -> new HeatEvidence());
    trim(replicas, MAX_REPLICAS);
    return heat;
  }

  private static ChoiceKey choice(TokenBatch batch) {
    return new ChoiceKey(batch.getDeployment(), batch.getExchangeId(), batch.getChoice());
  }

  private static void trim(Map<?, ?> oldestFirst, int limit) {
    if (oldestFirst.size() > limit) {
      oldestFirst.remove(oldestFirst.keySet().iterator().next());
    }
  }
}
