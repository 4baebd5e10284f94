package io.fleetwatch.app.web.views;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/**
 * The latest value of each key, bounded by age and count. Age runs from when Kafka received a
 * value, so that imported history is kept as long as anything else. Over the count, the group that
 * holds most gives up its oldest, so that one deployment's flood can't push out another's evidence.
 *
 * <p>Reading takes no lock while it scans, and sees writes as they happen.
 */
final class View<T> {
  private static final int MAX_GROUPS_WITH_LOSSES = 10_000;

  /**
   * What a view needs to know of a value.
   *
   * @param weight how many items it counts as
   * @param ages false for what stays true until it is replaced, such as a firing alert
   */
  record Traits(Span span, String group, int weight, boolean ages) {
    static Traits event(Span span, String group) {
      return new Traits(span, group, 1, true);
    }

    static Traits standing(Span span, String group) {
      return new Traits(span, group, 1, false);
    }

    Traits weighing(IndexedRecord... records) {
      return new Traits(span, group, Weight.of(records), ages);
    }
  }

  record Item<T>(Position position, T value, Traits traits, long received) {}

  private final Comparator<Item<T>> oldestFirst =
      Comparator.<Item<T>>comparingLong(Item::received)
          .thenComparing(Item::position, Comparator.reverseOrder());

  private final class Group {
    final String name;
    final TreeSet<Item<T>> items = new TreeSet<>(oldestFirst);
    long weight;

    Group(String name) {
      this.name = name;
    }
  }

  private final Function<T, Traits> traits;
  private final Duration retention;
  private final long capacity;
  private final Clock clock;

  private final NavigableMap<Position, Item<T>> inOrder = new ConcurrentSkipListMap<>();
  private final Map<String, Item<T>> byKey = new HashMap<>();
  private final TreeSet<Item<T>> ageing = new TreeSet<>(oldestFirst);
  private final Map<String, Group> groups = new HashMap<>();
  private final TreeSet<Group> byWeight =
      new TreeSet<>(Comparator.<Group>comparingLong(g -> g.weight).thenComparing(g -> g.name));
  private long weight;

  /** The event time up to which items have been dropped, by group and for all groups. */
  private final Map<String, Long> lostUntil = new HashMap<>();

  private long allLostUntil = Long.MIN_VALUE;

  View(Function<T, Traits> traits, Duration retention, long capacity, Clock clock) {
    this.traits = traits;
    this.retention = retention;
    this.capacity = capacity;
    this.clock = clock;
  }

  /** A null value is a tombstone. */
  synchronized void put(String key, @Nullable T value, Instant received) {
    Item<T> old = byKey.get(key);
    if (old != null) {
      unindex(old);
    }
    Position position = null;
    if (value != null) {
      Traits own = traits.apply(value);
      position = new Position(own.span().start(), key);
      index(new Item<>(position, value, own, received.toEpochMilli()));
    }
    // Only now, so that a reader never misses an item that is being replaced in place.
    if (old != null && !old.position().equals(position)) {
      inOrder.remove(old.position());
    }
    trim();
  }

  synchronized Optional<T> get(String key) {
    return Optional.ofNullable(byKey.get(key)).map(Item::value);
  }

  /** The items that overlap a range, in order, from after a position. */
  Stream<Item<T>> items(Span range, Optional<Position> after) {
    trim();
    return after.map(position -> inOrder.tailMap(position, false)).orElse(inOrder).values().stream()
        .filter(item -> item.traits().span().overlaps(range));
  }

  Stream<T> values(Span range, String group) {
    return items(range, Optional.empty())
        .filter(item -> item.traits().group().equals(group))
        .map(Item::value);
  }

  /** Whether the bounds may have cost these groups, or any if none is named, an item in range. */
  synchronized boolean truncated(Span range, List<String> named) {
    Stream<String> asked = named.isEmpty() ? lostUntil.keySet().stream() : named.stream();
    return range.start() < allLostUntil
        || asked.anyMatch(group -> range.start() < lostUntil.getOrDefault(group, Long.MIN_VALUE));
  }

  /** Notes that items before this event time may never have been put. */
  synchronized void lostBefore(long millis) {
    allLostUntil = Math.max(allLostUntil, millis);
  }

  private synchronized void trim() {
    long oldest = clock.millis() - retention.toMillis();
    while (!ageing.isEmpty() && ageing.first().received() < oldest) {
      drop(ageing.first());
    }
    while (weight > capacity) {
      drop(byWeight.last().items.first());
    }
  }

  private void drop(Item<T> item) {
    unindex(item);
    inOrder.remove(item.position());
    lostUntil.merge(item.traits().group(), item.traits().span().end(), Math::max);
    if (lostUntil.size() > Math.min(capacity, MAX_GROUPS_WITH_LOSSES)) {
      lostUntil.values().forEach(this::lostBefore);
      lostUntil.clear();
    }
  }

  private void index(Item<T> item) {
    inOrder.put(item.position(), item);
    byKey.put(item.position().key(), item);
    if (item.traits().ages()) {
      ageing.add(item);
    }
    Group group = groups.computeIfAbsent(item.traits().group(), name -> new Group(name));
    group.items.add(item);
    reweigh(group, item.traits().weight());
  }

  private void unindex(Item<T> item) {
    byKey.remove(item.position().key());
    ageing.remove(item);
    Group group = Objects.requireNonNull(groups.get(item.traits().group()));
    group.items.remove(item);
    reweigh(group, -item.traits().weight());
  }

  private void reweigh(Group group, int change) {
    byWeight.remove(group);
    group.weight += change;
    weight += change;
    if (group.items.isEmpty()) {
      groups.remove(group.name);
    } else {
      byWeight.add(group);
    }
  }
}
