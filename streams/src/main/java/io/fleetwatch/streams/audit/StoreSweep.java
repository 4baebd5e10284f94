package io.fleetwatch.streams.audit;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Walks round a store a stretch at a time, so that no pass holds a transaction open for long. */
final class StoreSweep<V> {
  private static final int STRETCH = 500;
  private static final int MAX_STRETCHES = 20;

  private final KeyValueStore<String, V> store;
  private @Nullable String resumeAt;

  StoreSweep(KeyValueStore<String, V> store) {
    this.store = store;
  }

  /**
   * Visits the next stretch, and deletes the entries for which {@code expired} is true. It goes on
   * while it finds some, so that it keeps up with whatever adds them.
   */
  void advance(BiPredicate<String, V> expired) {
    for (int i = 0; i < MAX_STRETCHES; i++) {
      boolean found = false;
      for (KeyValue<String, V> entry : nextStretch()) {
        if (expired.test(entry.key, entry.value)) {
          store.delete(entry.key);
          found = true;
        }
      }
      if (!found || resumeAt == null) {
        return;
      }
    }
  }

  private List<KeyValue<String, V>> nextStretch() {
    List<KeyValue<String, V>> entries = new ArrayList<>();
    try (KeyValueIterator<String, V> rest = store.range(resumeAt, null)) {
      while (entries.size() < STRETCH && rest.hasNext()) {
        entries.add(rest.next());
      }
      resumeAt = rest.hasNext() ? rest.peekNextKey() : null;
    }
    return entries;
  }
}
