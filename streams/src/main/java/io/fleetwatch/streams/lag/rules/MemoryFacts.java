package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.state.Fact;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A fleet's facts on the heap, for recomputing without a broker. */
public final class MemoryFacts implements FactTable {
  private record Key(Instant time, String id) {}

  private static final Comparator<Key> ORDER =
      Comparator.comparing(Key::time).thenComparing(Key::id);

  private final Map<FactKind<?>, NavigableMap<Key, Fact>> kinds = new HashMap<>();

  @Override
  public @Nullable Fact get(FactKind<?> kind, Instant time, String id) {
    return series(kind).get(new Key(time, id));
  }

  @Override
  public void put(FactKind<?> kind, String id, Fact fact) {
    series(kind).put(new Key(fact.getTime(), id), fact);
  }

  @Override
  public void delete(FactKind<?> kind, Instant time, String id) {
    series(kind).remove(new Key(time, id));
  }

  @Override
  public List<Fact> between(FactKind<?> kind, Instant from, Instant to) {
    return from.isBefore(to)
        ? List.copyOf(series(kind).subMap(new Key(from, ""), new Key(to, "")).values())
        : List.of();
  }

  @Override
  public @Nullable Fact before(FactKind<?> kind, Instant time) {
    Map.Entry<Key, Fact> entry = series(kind).lowerEntry(new Key(time, ""));
    return entry == null ? null : entry.getValue();
  }

  @Override
  public @Nullable Fact from(FactKind<?> kind, Instant time) {
    Map.Entry<Key, Fact> entry = series(kind).ceilingEntry(new Key(time, ""));
    return entry == null ? null : entry.getValue();
  }

  private NavigableMap<Key, Fact> series(FactKind<?> kind) {
    return kinds.computeIfAbsent(kind, unused -> new TreeMap<>(ORDER));
  }
}
