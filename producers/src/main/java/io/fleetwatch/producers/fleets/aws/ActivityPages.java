package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.fleets.ActivityLedger;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.aws.FleetApi.Logged;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/**
 * Reads a history of activities that has no time filter and no promised order. It is newest first
 * in practice, so reading stops early only where two pages or more have shown that. EC2 lists
 * unfinished activities ahead of the rest, so they say nothing of the order.
 */
final class ActivityPages {
  private static final int MOST_PAGES = 1000;

  private ActivityPages() {}

  /** As {@link FleetApi#activities}. */
  static <T> List<Logged> since(
      Instant since,
      Iterator<List<T>> pages,
      Function<T, Instant> startOf,
      Function<T, List<Logged>> read) {
    List<Logged> recent = new ArrayList<>();
    List<Logged> newest = List.of();
    Instant newestStart = Instant.MIN;
    Instant first = null;
    Instant last = null;
    boolean newestFirst = true;
    for (int page = 1; pages.hasNext(); page++) {
      if (page > MOST_PAGES) {
        throw new PollException(
            "The scaling history has over " + MOST_PAGES + " pages that could hold new activities");
      }
      for (T item : pages.next()) {
        Instant start = startOf.apply(item);
        List<Logged> activities = read.apply(item);
        if (activities.stream().map(Logged::activity).noneMatch(ActivityLedger::unfinished)) {
          newestFirst &= last == null || !start.isAfter(last);
          first = first == null ? start : first;
          last = start;
        }
        if (!start.isBefore(since)) {
          recent.addAll(activities);
        } else if (start.isAfter(newestStart)) {
          newest = activities;
          newestStart = start;
        }
      }
      if (page > 1 && newestFirst && last != null && last.isBefore(since) && !last.equals(first)) {
        break;
      }
    }
    return recent.isEmpty() ? newest : recent;
  }
}
