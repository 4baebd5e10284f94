package io.fleetwatch.app.study;

import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/** Finds a stretch of time in a list that is in order of time, without walking the list. */
final class Slices {
  private Slices() {}

  /** From {@code from}, and before {@code to}. */
  static <T> List<T> between(List<T> facts, Function<T, Instant> time, Instant from, Instant to) {
    int first = countBefore(facts, time, from);
    return facts.subList(first, Math.max(first, countBefore(facts, time, to)));
  }

  private static <T> int countBefore(List<T> facts, Function<T, Instant> time, Instant limit) {
    int low = 0;
    int high = facts.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (time.apply(facts.get(middle)).isBefore(limit)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
