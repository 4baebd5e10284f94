package io.fleetwatch.streams.lag.state;

import io.fleetwatch.schemas.state.Fact;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * The newest facts of one kind. A revision asks about the last few minutes dozens of times, and a
 * seek costs more the larger the store is, so it reads them once.
 */
final class RecentFactsCache {
  private static final int LONGEST = 32;

  /** Oldest first. Facts with the same time as the first may be missing, unless it is whole. */
  private final List<Fact> facts = new ArrayList<>();

  private final boolean whole;

  /** Reads until it has a fact from before {@code time}, or is as long as a tail may be. */
  RecentFactsCache(Iterator<KeyValue<Bytes, Fact>> newestFirst, Instant time) {
    boolean enough = false;
    while (!enough && newestFirst.hasNext()) {
      Fact fact = newestFirst.next().value;
      facts.add(fact);
      enough = fact.getTime().isBefore(time) || isFull();
    }
    whole = !enough;
    Collections.reverse(facts);
  }

  boolean isFull() {
    return facts.size() == LONGEST;
  }

  /** Whether it has every fact from {@code time} on, and the last one before that. */
  boolean covers(Instant time) {
    return whole || facts.get(0).getTime().isBefore(time);
  }

  List<Fact> between(Instant from, Instant to) {
    int first = placeOf(from);
    return List.copyOf(facts.subList(first, Math.max(first, placeOf(to))));
  }

  @Nullable Fact before(Instant time) {
    int place = placeOf(time);
    return place == 0 ? null : facts.get(place - 1);
  }

  @Nullable Fact from(Instant time) {
    int place = placeOf(time);
    return place == facts.size() ? null : facts.get(place);
  }

  private int placeOf(Instant time) {
    int place = 0;
    while (place < facts.size() && facts.get(place).getTime().isBefore(time)) {
      place++;
    }
    return place;
  }
}
