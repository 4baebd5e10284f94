package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.state.Fact;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A fleet's facts on the heap, for recomputing without a broker. Facts come nearly in order and are
 * read by the thousand, which suits a sorted array better than a tree.
 */
public final class MemoryFacts implements FactTable {
  private static final class Series {
    final List<Fact> facts = new ArrayList<>();
    final List<String> ids = new ArrayList<>();

    /** The place of the first fact that is not before this time and id. */
    int placeOf(Instant time, String id) {
      int low = 0;
      int high = facts.size();
      // Most of what is asked for is at or near the end.
      for (int step = 1; step < high; step *= 4) {
        if (compare(high - step, time, id) < 0) {
          low = high - step + 1;
          break;
        }
        high -= step;
      }
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (compare(middle, time, id) < 0) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }

    boolean holds(int place, Instant time, String id) {
      return place < facts.size() && compare(place, time, id) == 0;
    }

    @Nullable Fact at(int place) {
      return place >= 0 && place < facts.size() ? facts.get(place) : null;
    }

    private int compare(int place, Instant time, String id) {
      int byTime = facts.get(place).getTime().compareTo(time);
      return byTime != 0 ? byTime : ids.get(place).compareTo(id);
    }
  }

  private final Map<Character, Series> kinds = new HashMap<>();

  @Override
  public @Nullable Fact get(FactKind<?> kind, Instant time, String id) {
    Series series = series(kind);
    int place = series.placeOf(time, id);
    return series.holds(place, time, id) ? series.at(place) : null;
  }

  @Override
  public void put(FactKind<?> kind, String id, Fact fact) {
    Series series = series(kind);
    int place = series.placeOf(fact.getTime(), id);
    if (series.holds(place, fact.getTime(), id)) {
      series.facts.set(place, fact);
    } else {
      series.facts.add(place, fact);
      series.ids.add(place, id);
    }
  }

  @Override
  public void delete(FactKind<?> kind, Instant time, String id) {
    Series series = series(kind);
    int place = series.placeOf(time, id);
    if (series.holds(place, time, id)) {
      series.facts.remove(place);
      series.ids.remove(place);
    }
  }

  @Override
  public List<Fact> between(FactKind<?> kind, Instant from, Instant to) {
    Series series = series(kind);
    return from.isBefore(to)
        ? new ArrayList<>(series.facts.subList(series.placeOf(from, ""), series.placeOf(to, "")))
        : List.of();
  }

  @Override
  public @Nullable Fact before(FactKind<?> kind, Instant time) {
    Series series = series(kind);
    return series.at(series.placeOf(time, "") - 1);
  }

  @Override
  public @Nullable Fact from(FactKind<?> kind, Instant time) {
    Series series = series(kind);
    return series.at(series.placeOf(time, ""));
  }

  private Series series(FactKind<?> kind) {
    return kinds.computeIfAbsent(kind.code(), unused -> new Series());
  }
}
