package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.state.Fact;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Facts of one kind on the heap, by time and id. They come nearly in order and are read by the
 * thousand, which suits a sorted array better than a tree.
 */
public final class FactSeries {
  private final List<Fact> facts = new ArrayList<>();
  private final List<String> ids = new ArrayList<>();

  public int size() {
    return facts.size();
  }

  /** The fact at this place, counted from the oldest, or null if there is no such place. */
  public @Nullable Fact at(int place) {
    return place >= 0 && place < facts.size() ? facts.get(place) : null;
  }

  public @Nullable Fact get(Instant time, String id) {
    int place = placeOf(time, id);
    return holds(place, time, id) ? facts.get(place) : null;
  }

  public void put(String id, Fact fact) {
    int place = placeOf(fact.getTime(), id);
    if (holds(place, fact.getTime(), id)) {
      facts.set(place, fact);
    } else {
      facts.add(place, sharingPolicy(fact, at(place == 0 ? 0 : place - 1)));
      ids.add(place, id);
    }
  }

  /** Every poll repeats the policy, so one copy serves until it changes. */
  private static Fact sharingPolicy(Fact fact, @Nullable Fact neighbour) {
    return neighbour != null
            && fact.getBody() instanceof FleetPolicy policy
            && policy.equals(neighbour.getBody())
        ? new Fact(fact.getTime(), fact.getObservedAt(), neighbour.getBody())
        : fact;
  }

  public void delete(Instant time, String id) {
    int place = placeOf(time, id);
    if (holds(place, time, id)) {
      facts.remove(place);
      ids.remove(place);
    }
  }

  /** Deletes the facts of this time and all before. */
  public void deleteThrough(Instant time) {
    int count = placeOf(time.plusNanos(1), "");
    facts.subList(0, count).clear();
    ids.subList(0, count).clear();
  }

  public List<Fact> between(Instant from, Instant to) {
    return from.isBefore(to)
        ? new ArrayList<>(facts.subList(placeOf(from, ""), placeOf(to, "")))
        : List.of();
  }

  public @Nullable Fact before(Instant time) {
    return at(placeOf(time, "") - 1);
  }

  public @Nullable Fact from(Instant time) {
    return at(placeOf(time, ""));
  }

  /** The place of the first fact that is not before this time and id. */
  private int placeOf(Instant time, String id) {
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

  private boolean holds(int place, Instant time, String id) {
    return place < facts.size() && compare(place, time, id) == 0;
  }

  private int compare(int place, Instant time, String id) {
    int byTime = facts.get(place).getTime().compareTo(time);
    return byTime != 0 ? byTime : ids.get(place).compareTo(id);
  }
}
