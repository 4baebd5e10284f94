package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The requests in flight on one replica, and those that just ended. Times are event times in epoch
 * milliseconds. This is evidence and never a count, so it lives in memory alone.
 */
final class Neighbourhood {
  /** How long a request may go without a record before it is taken to have ended. */
  static final long PATIENCE = Duration.ofMinutes(10).toMillis();

  /** A stale setting can outlive the request that brought it. */
  private static final long LINGER = 2000;

  /** Recorded exchanges have one time and no duration; these are taken to overlap. */
  private static final long INSTANT = 1000;

  private static final int MAX_ENDED = 16;
  private static final int MAX_DESCRIBED = 16;
  private static final int MAX_PENALTIES = 4;
  private static final int MAX_PENALTY_NAME = 32;

  /**
   * A request.
   *
   * @param settings null for a plain greedy request, which has nothing to leak
   * @param untimed whether it was recorded with one time. The tap announces a request with one time
   *     too, but that is its true start
   */
  private record Request(
      String id, @Nullable Sampling settings, long start, long heard, boolean untimed) {
    boolean overlaps(Request other, long slack) {
      return heard + slack > other.start && start - slack < other.heard && !id.equals(other.id);
    }

    boolean ranBeside(Request other) {
      return overlaps(other, untimed || other.untimed ? INSTANT : 0);
    }
  }

  private final Map<String, Request> open = new HashMap<>();
  private final Deque<Request> ended = new ArrayDeque<>();
  private Request current;
  private @Nullable Request takenAsAlone;
  private @Nullable Request accused;
  private boolean known;
  private long hurriedUntil;
  private long hurriedModels;

  Neighbourhood(TokenBatch first) {
    current = request(first);
  }

  /**
   * Notes a record, which the other methods then speak of.
   *
   * @param room whether another open request can be remembered
   */
  void see(TokenBatch batch, boolean room) {
    current = request(batch);
    known = accused != null && open.containsKey(current.id);
    if (!batch.getLast() && (room || open.containsKey(current.id))) {
      open.put(current.id, current);
      return;
    }
    open.remove(current.id);
    if (!ended.isEmpty() && ended.getFirst().id.equals(current.id)) {
      ended.removeFirst();
    } else if (ended.size() == MAX_ENDED) {
      ended.removeLast();
    }
    ended.addFirst(current);
  }

  int inFlight() {
    return open.size();
  }

  /** Whether another request ran beside this one. */
  boolean underLoad() {
    return accompanied(current.untimed ? INSTANT : 0);
  }

  /** Whether no request is known to have run beside this one, or to have left a setting behind. */
  boolean seemsAlone() {
    return !accompanied(0)
        && ended.stream().noneMatch(r -> r.settings != null && r.overlaps(current, LINGER));
  }

  /** Remembers that this request was reported as alone, so that a latecomer can contradict it. */
  void takeAsAlone() {
    takenAsAlone = current;
  }

  /** Whether this request ran beside one that was reported as alone. True once for each such. */
  boolean contradictsAlone() {
    if (takenAsAlone == null || !current.overlaps(takenAsAlone, 0)) {
      return false;
    }
    takenAsAlone = null;
    return true;
  }

  /** Remembers that this request had a violation, for the neighbours that are reported later. */
  void takeAsAccused() {
    accused = current;
  }

  /**
   * This request's settings, if it ran beside the latest violation and is only now heard of, as
   * happens when a producer reports requests at their end.
   */
  @Nullable String describeIfLate() {
    return accused == null || known || current.settings == null || !current.ranBeside(accused)
        ? null
        : describe(current.settings);
  }

  /** Describes each request beside this one that had a setting to leak. */
  void describeNeighbours(Consumer<String> descriptions) {
    // Most neighbours are alike, and wording a number is slow.
    Set<List<?>> described = new HashSet<>();
    Stream.concat(
            open.values().stream()
                .filter(other -> !other.id.equals(current.id) && other.start <= current.heard),
            ended.stream().filter(current::ranBeside))
        .map(Request::settings)
        .filter(Objects::nonNull)
        .limit(MAX_DESCRIBED)
        .filter(sampling -> described.add(describedParts(sampling)))
        .map(Neighbourhood::describe)
        .forEach(descriptions);
  }

  /**
   * True for a model's first violation on this replica, and then at most once a minute by the wall
   * clock. Models share 64 bits, and one that finds its bit taken waits for the next pass.
   */
  boolean hurry(@Nullable String model, long now) {
    if (now >= hurriedUntil) {
      hurriedUntil = now + Duration.ofMinutes(1).toMillis();
      hurriedModels = 0;
    }
    long bit = 1L << Math.floorMod(Objects.hashCode(model), Long.SIZE);
    boolean first = (hurriedModels & bit) == 0;
    hurriedModels |= bit;
    return first;
  }

  /** Forgets requests last heard of before a time, and tells whether that was all of them. */
  boolean forgetBefore(long time) {
    open.values().removeIf(request -> request.heard < time);
    return current.heard < time;
  }

  private boolean accompanied(long slack) {
    if (open.size() > (open.containsKey(current.id) ? 1 : 0)) {
      return true;
    }
    for (Request other : ended) {
      if (other.overlaps(current, slack)) {
        return true;
      }
    }
    return false;
  }

  private static Request request(TokenBatch batch) {
    Sampling sampling = batch.getSampling();
    long time = batch.getTime().toEpochMilli();
    long start = Math.min(batch.getStartedAt().toEpochMilli(), time);
    return new Request(
        batch.getExchangeId(),
        sampling.getGreedy() && sampling.getPenalties().isEmpty() ? null : sampling,
        start,
        time,
        start == time && batch.getOrigin() != Origin.TAP);
  }

  private static List<?> describedParts(Sampling sampling) {
    return Arrays.asList(
        sampling.getGreedy(),
        sampling.getTemperature(),
        sampling.getTopK(),
        sampling.getTopP(),
        sampling.getMinP(),
        sampling.getPenalties());
  }

  private static String describe(Sampling sampling) {
    StringBuilder words = new StringBuilder();
    Double temperature = sampling.getTemperature();
    if (sampling.getGreedy()) {
      words.append("greedy");
    } else {
      words.append("temperature=").append(temperature == null ? "default" : plain(temperature));
      append(words, "top_k", sampling.getTopK(), 0);
      append(words, "top_p", sampling.getTopP(), 1);
      append(words, "min_p", sampling.getMinP(), 0);
    }
    new TreeMap<>(sampling.getPenalties())
        .entrySet().stream()
            .filter(penalty -> penalty.getKey().length() <= MAX_PENALTY_NAME)
            .limit(MAX_PENALTIES)
            .forEach(penalty -> append(words, penalty.getKey(), penalty.getValue(), Double.NaN));
    return words.toString();
  }

  private static void append(
      StringBuilder words, String name, @Nullable Number value, double neutral) {
    if (value != null && value.doubleValue() != neutral) {
      words.append(' ').append(name).append('=').append(plain(value.doubleValue()));
    }
  }

  /** Servers echo settings through float32, so 0.8 comes back as 0.800000011920929. */
  private static String plain(double value) {
    return value == 0 || (Math.abs(value) > 1e-6 && Math.abs(value) < 1e9)
        ? new BigDecimal(value, new MathContext(6)).stripTrailingZeros().toPlainString()
        : Double.toString(value);
  }
}
