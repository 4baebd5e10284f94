package io.fleetwatch.producers.fleets.aws;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.producers.fleets.Buckets;
import io.fleetwatch.producers.fleets.aws.FleetApi.Logged;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A fleet's past counts as far as its activities tell them, since AWS keeps no history of counts.
 * The count in service is known only at the moment when an activity was fulfilled.
 */
final class RebuiltCounts {
  static final Duration STEP = Duration.ofMinutes(1);

  /** From each time on, the desired count, or empty while it is not known. */
  private final NavigableMap<Instant, Optional<Integer>> desired = new TreeMap<>();

  private final Map<Instant, Integer> inService = new HashMap<>();
  private boolean unlogged;

  /**
   * Works the counts out.
   *
   * @param activities back to one that set the count before the time of interest, if there is any
   * @param desiredNow the count to which they must lead
   */
  RebuiltCounts(List<Logged> activities, @Nullable Integer desiredNow) {
    // On EC2, each instance that a request starts or ends has an activity of its own.
    NavigableMap<Instant, List<Logged>> requests =
        activities.stream()
            .filter(logged -> setsCount(logged.activity()))
            .collect(
                Collectors.groupingBy(
                    logged -> logged.activity().getTime(), TreeMap::new, Collectors.toList()));
    desired.put(
        Instant.MIN,
        Optional.ofNullable(
            requests.isEmpty() ? desiredNow : first(requests.firstEntry()).getPreviousDesired()));
    for (Map.Entry<Instant, List<Logged>> request : requests.entrySet()) {
      Integer count = requireNonNull(first(request).getDesired());
      Map.Entry<Instant, List<Logged>> next = requests.higherEntry(request.getKey());
      desired.put(request.getKey(), Optional.of(count));
      Optional<Instant> fulfilled =
          fulfilled(request).filter(time -> next == null || time.isBefore(next.getKey()));
      fulfilled.ifPresent(time -> inService.put(time, count));
      Integer later = next == null ? desiredNow : first(next).getPreviousDesired();
      if (later != null && !later.equals(count)) {
        // Someone changed the count, at a time that nothing tells.
        desired.putIfAbsent(fulfilled.orElse(request.getKey()).plusMillis(1), Optional.empty());
        unlogged = true;
      }
    }
  }

  /** A failed activity changes the count only on EC2, which also tells the count before. */
  static boolean setsCount(Activity activity) {
    return activity.getDesired() != null
        && (activity.getStatus() != ActivityStatus.FAILED || activity.getPreviousDesired() != null);
  }

  /** Whether the count was also changed in a way that logs no activity. */
  boolean hasUnloggedChange() {
    return unlogged;
  }

  /** A poll each minute of {@code [from, to)}, and one whenever an activity was fulfilled. */
  List<CapacityPoll> polls(Instant from, Instant to) {
    NavigableSet<Instant> times = new TreeSet<>(inService.keySet());
    Stream.iterate(new Buckets(STEP).ceiling(from), to::isAfter, time -> time.plus(STEP))
        .forEach(times::add);
    return times.subSet(from, to).stream()
        .map(
            time ->
                CapacityPoll.newBuilder()
                    .setTime(time)
                    .setDesired(desired.floorEntry(time).getValue().orElse(null))
                    .setCurrent(inService.get(time))
                    .build())
        .toList();
  }

  private static Optional<Instant> fulfilled(Map.Entry<Instant, List<Logged>> request) {
    Instant latest = request.getKey();
    for (Logged logged : request.getValue()) {
      if (logged.activity().getStatus() != ActivityStatus.SUCCESSFUL || logged.end() == null) {
        return Optional.empty();
      }
      latest = Collections.max(List.of(latest, logged.end()));
    }
    return Optional.of(latest);
  }

  private static Activity first(Map.Entry<Instant, List<Logged>> request) {
    return request.getValue().get(0).activity();
  }
}
