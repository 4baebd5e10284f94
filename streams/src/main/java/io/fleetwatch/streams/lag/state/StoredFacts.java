package io.fleetwatch.streams.lag.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.FactTable;
import io.fleetwatch.streams.lag.rules.Instants;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * One fleet's part of the facts store, for one turn of work. A key is the fleet's key, a zero byte,
 * the kind, the time and the id, so a query that a {@link RecentFactsCache} can't answer is one
 * seek.
 */
final class StoredFacts implements FactTable {
  /** Sorts after every id, since UTF-8 never uses this byte. */
  private static final byte[] LAST_ID = {(byte) 0xFF};

  private static final byte[] NO_ID = {};

  private final KeyValueStore<Bytes, Fact> store;
  private final byte[] fleet;
  private final Map<FactKind<?>, RecentFactsCache> tails = new HashMap<>();
  private final Map<Bytes, @Nullable Fact> replaced = new HashMap<>();

  StoredFacts(KeyValueStore<Bytes, Fact> store, String fleetKey) {
    this.store = store;
    this.fleet = (fleetKey + '\0').getBytes(UTF_8);
  }

  /** Takes back every {@link #put} and {@link #delete} of this turn. */
  void undo() {
    replaced.forEach(store::put);
    replaced.clear();
    tails.clear();
  }

  @Override
  public @Nullable Fact get(FactKind<?> kind, Instant time, String id) {
    return store.get(key(kind, time, id.getBytes(UTF_8)));
  }

  @Override
  public void put(FactKind<?> kind, String id, Fact fact) {
    write(kind, key(kind, fact.getTime(), id.getBytes(UTF_8)), fact);
  }

  @Override
  public void delete(FactKind<?> kind, Instant time, String id) {
    write(kind, key(kind, time, id.getBytes(UTF_8)), null);
  }

  @Override
  public List<Fact> between(FactKind<?> kind, Instant from, Instant to) {
    RecentFactsCache tail = tail(kind, from);
    return tail.covers(from)
        ? tail.between(from, to)
        : scan(kind, from, to, true, Integer.MAX_VALUE).stream().map(e -> e.value).toList();
  }

  @Override
  public @Nullable Fact before(FactKind<?> kind, Instant time) {
    RecentFactsCache tail = tail(kind, time);
    return tail.covers(time)
        ? tail.before(time)
        : only(scan(kind, Instants.BEGINNING, time, false, 1));
  }

  @Override
  public @Nullable Fact from(FactKind<?> kind, Instant time) {
    RecentFactsCache tail = tail(kind, time);
    return tail.covers(time) ? tail.from(time) : only(scan(kind, time, Instants.FOREVER, true, 1));
  }

  /** Looks at up to {@code limit} facts before {@code time}; returns how many it deleted. */
  int deleteBefore(FactKind<?> kind, Instant time, int limit, Predicate<Fact> expired) {
    tails.remove(kind);
    int deleted = 0;
    for (KeyValue<Bytes, Fact> entry : scan(kind, Instants.BEGINNING, time, true, limit)) {
      if (expired.test(entry.value)) {
        store.put(entry.key, null);
        deleted++;
      }
    }
    return deleted;
  }

  private RecentFactsCache tail(FactKind<?> kind, Instant time) {
    RecentFactsCache tail = tails.get(kind);
    if (tail == null || !(tail.covers(time) || tail.isFull())) {
      try (KeyValueIterator<Bytes, Fact> entries =
          range(kind, Instants.BEGINNING, Instants.FOREVER, false)) {
        tail = new RecentFactsCache(entries, time);
      }
      tails.put(kind, tail);
    }
    return tail;
  }

  private List<KeyValue<Bytes, Fact>> scan(
      FactKind<?> kind, Instant from, Instant to, boolean forwards, int limit) {
    Instant first = Instants.max(from, Instants.BEGINNING);
    List<KeyValue<Bytes, Fact>> found = new ArrayList<>();
    if (first.isBefore(to)) {
      try (KeyValueIterator<Bytes, Fact> entries = range(kind, first, to, forwards)) {
        while (found.size() < limit && entries.hasNext()) {
          found.add(entries.next());
        }
      }
    }
    return found;
  }

  private KeyValueIterator<Bytes, Fact> range(
      FactKind<?> kind, Instant from, Instant to, boolean forwards) {
    Bytes low = key(kind, from, NO_ID);
    Bytes high = key(kind, to.minusMillis(1), LAST_ID);
    return forwards ? store.range(low, high) : store.reverseRange(low, high);
  }

  private void write(FactKind<?> kind, Bytes key, @Nullable Fact fact) {
    if (!replaced.containsKey(key)) {
      replaced.put(key, store.get(key));
    }
    tails.remove(kind);
    store.put(key, fact);
  }

  private Bytes key(FactKind<?> kind, Instant time, byte[] id) {
    ByteBuffer key = ByteBuffer.allocate(fleet.length + 1 + Long.BYTES + id.length);
    key.put(fleet).put((byte) kind.code()).putLong(time.toEpochMilli()).put(id);
    return Bytes.wrap(key.array());
  }

  private static @Nullable Fact only(List<KeyValue<Bytes, Fact>> found) {
    return found.isEmpty() ? null : found.get(0).value;
  }
}
