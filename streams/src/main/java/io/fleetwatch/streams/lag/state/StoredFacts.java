package io.fleetwatch.streams.lag.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.FactTable;
import io.fleetwatch.streams.lag.rules.Instants;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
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
 * the kind, the time and the id, so a query that a {@link FactTail} can't answer is one seek.
 */
final class StoredFacts implements FactTable {
  /** Sorts after every id, since UTF-8 never uses this byte. */
  private static final byte[] LAST_ID = {(byte) 0xFF};

  private static final byte[] NO_ID = {};

  private final KeyValueStore<Bytes, Fact> store;
  private final byte[] fleet;
  private final @Nullable FactTail[] tails;
  private final Map<Bytes, @Nullable Fact> replaced = new HashMap<>();

  /** The tails, by {@link FactKind#index}, are kept true to the store, and may outlive the turn. */
  StoredFacts(KeyValueStore<Bytes, Fact> store, String fleetKey, @Nullable FactTail[] tails) {
    this.store = store;
    this.fleet = (fleetKey + '\0').getBytes(UTF_8);
    this.tails = tails;
  }

  /** Takes back every {@link #put} and {@link #delete} of this turn. */
  void undo() {
    replaced.forEach(store::put);
    replaced.clear();
    Arrays.fill(tails, null);
  }

  @Override
  public @Nullable Fact get(FactKind<?> kind, Instant time, String id) {
    FactTail tail = tail(kind);
    return tail.covers(time)
        ? tail.facts().get(time, id)
        : store.get(key(kind, time, id.getBytes(UTF_8)));
  }

  @Override
  public void put(FactKind<?> kind, String id, Fact fact) {
    write(kind, fact.getTime(), id, fact);
    tail(kind).put(id, fact);
  }

  @Override
  public void delete(FactKind<?> kind, Instant time, String id) {
    write(kind, time, id, null);
    tail(kind).facts().delete(time, id);
  }

  @Override
  public List<Fact> between(FactKind<?> kind, Instant from, Instant to) {
    FactTail tail = tailFrom(kind, from);
    return tail.covers(from)
        ? tail.facts().between(from, to)
        : scan(kind, from, to, true, Integer.MAX_VALUE).stream().map(e -> e.value).toList();
  }

  @Override
  public @Nullable Fact before(FactKind<?> kind, Instant time) {
    FactTail tail = tail(kind);
    Fact found = tail.facts().before(time);
    if (found == null && tail.canGrow()) {
      grow(kind, tail, time);
      found = tail.facts().before(time);
    }
    return found != null || tail.isWhole()
        ? found
        : only(scan(kind, Instants.BEGINNING, time, false, 1));
  }

  @Override
  public @Nullable Fact from(FactKind<?> kind, Instant time) {
    FactTail tail = tailFrom(kind, time);
    return tail.covers(time)
        ? tail.facts().from(time)
        : only(scan(kind, time, Instants.FOREVER, true, 1));
  }

  /** Looks at up to {@code limit} facts before {@code time}; returns how many it deleted. */
  int deleteBefore(FactKind<?> kind, Instant time, int limit, Predicate<Fact> expired) {
    int deleted = 0;
    for (KeyValue<Bytes, Fact> entry : scan(kind, Instants.BEGINNING, time, true, limit)) {
      if (expired.test(entry.value)) {
        store.put(entry.key, null);
        tail(kind).facts().delete(entry.value.getTime(), idOf(entry.key));
        deleted++;
      }
    }
    return deleted;
  }

  /** It starts with the newest fact, which is enough to tell that a later one is news. */
  private FactTail tail(FactKind<?> kind) {
    FactTail tail = tails[kind.index()];
    if (tail == null) {
      tail = new FactTail();
      grow(kind, tail, Instants.FOREVER);
      tails[kind.index()] = tail;
    }
    return tail;
  }

  private FactTail tailFrom(FactKind<?> kind, Instant time) {
    FactTail tail = tail(kind);
    if (!tail.covers(time) && tail.canGrow()) {
      grow(kind, tail, time);
    }
    return tail;
  }

  private void grow(FactKind<?> kind, FactTail tail, Instant time) {
    try (KeyValueIterator<Bytes, Fact> lacking =
        range(kind, Instants.BEGINNING, tail.after().plusMillis(1), false)) {
      tail.grow(lacking, this::idOf, time);
    }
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

  private void write(FactKind<?> kind, Instant time, String id, @Nullable Fact fact) {
    Bytes key = key(kind, time, id.getBytes(UTF_8));
    if (!replaced.containsKey(key)) {
      replaced.put(key, get(kind, time, id));
    }
    store.put(key, fact);
  }

  private String idOf(Bytes key) {
    int start = fleet.length + 1 + Long.BYTES;
    return start == key.get().length
        ? ""
        : new String(key.get(), start, key.get().length - start, UTF_8);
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
