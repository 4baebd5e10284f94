package io.fleetwatch.producers.fleets.aws;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.producers.aws.AwsCallException;
import io.fleetwatch.producers.failures.FailureReason;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Looks things up by name, many to a call. A call is made when the first of its answers is needed,
 * and once. Safe for many threads.
 */
final class BatchedLookup<K, V> {
  /** What AWS said of one name, if anything, and when. */
  record Answer<V>(Optional<V> value, Instant time) {}

  private final int most;
  private final Function<K, ?> sharing;
  private final Function<List<K>, Map<K, V>> call;
  private final Supplier<Instant> now;
  private final Map<K, Batch> batches = new ConcurrentHashMap<>();

  /**
   * Makes no call yet.
   *
   * @param most how many names a call takes
   * @param sharing equal for names that may share a call
   */
  BatchedLookup(
      int most, Function<K, ?> sharing, Function<List<K>, Map<K, V>> call, Supplier<Instant> now) {
    this.most = most;
    this.sharing = sharing;
    this.call = call;
    this.now = now;
  }

  /** Has those of the names that it does not expect yet share calls. */
  synchronized void expect(Collection<K> names) {
    Map<Object, List<K>> groups =
        names.stream()
            .distinct()
            .filter(name -> !batches.containsKey(name))
            .collect(Collectors.groupingBy(sharing));
    for (List<K> group : groups.values()) {
      for (int i = 0; i < group.size(); i += most) {
        Batch batch = new Batch(group.subList(i, Math.min(group.size(), i + most)));
        batch.names.forEach(name -> batches.put(name, batch));
      }
    }
  }

  /** Throws what the call for this name threw. */
  Answer<V> get(K name) {
    expect(List.of(name));
    return requireNonNull(batches.get(name)).get(name);
  }

  private final class Batch {
    private final List<K> names;
    private final Map<K, Answer<V>> answers = new HashMap<>();
    private final Map<K, AwsCallException> failures = new HashMap<>();

    Batch(List<K> names) {
      this.names = names;
    }

    synchronized Answer<V> get(K name) {
      if (answers.isEmpty() && failures.isEmpty()) {
        ask(names);
      }
      Answer<V> answer = answers.get(name);
      if (answer == null) {
        throw requireNonNull(failures.get(name));
      }
      return answer;
    }

    private void ask(List<K> some) {
      try {
        Map<K, V> found = call.apply(some);
        Instant time = now.get();
        some.forEach(
            name -> answers.put(name, new Answer<>(Optional.ofNullable(found.get(name)), time)));
      } catch (AwsCallException e) {
        if (some.size() > 1 && (e.badRequest() || e.reason() == FailureReason.DENIED)) {
          // One name that is wrong or forbidden spoils a whole call, so narrow it down.
          ask(some.subList(0, some.size() / 2));
          ask(some.subList(some.size() / 2, some.size()));
        } else {
          some.forEach(name -> failures.put(name, e));
        }
      }
    }
  }
}
