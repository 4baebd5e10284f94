package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.MetricPoint;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/** The ends of a timeline, and arithmetic on the instants between them. */
public final class Instants {
  public static final Instant BEGINNING = Instant.EPOCH;
  public static final Instant FOREVER = Instant.parse("9999-01-01T00:00:00Z");

  private Instants() {}

  public static Instant min(Instant a, Instant b) {
    return a.isBefore(b) ? a : b;
  }

  public static Instant max(Instant a, Instant b) {
    return a.isAfter(b) ? a : b;
  }

  public static Duration shorter(Duration a, Duration b) {
    return a.compareTo(b) < 0 ? a : b;
  }

  public static Duration longer(Duration a, Duration b) {
    return a.compareTo(b) > 0 ? a : b;
  }

  public static double seconds(Instant from, Instant to) {
    return Duration.between(from, to).toMillis() / 1000.0;
  }

  /** The part of a list, which is in order of time, that lies in {@code [from, to)}. */
  public static <T> List<T> slice(
      List<T> items, Function<T, Instant> time, Instant from, Instant to) {
    int first = placeOf(items, time, from);
    return items.subList(first, Math.max(first, placeOf(items, time, to)));
  }

  private static <T> int placeOf(List<T> items, Function<T, Instant> time, Instant wanted) {
    int low = 0;
    int high = items.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (time.apply(items.get(middle)).isBefore(wanted)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  public static Instant endOf(MetricPoint point) {
    return point.getTime().plusSeconds(point.getPeriodSeconds());
  }

  public static Instant plus(Instant time, double seconds) {
    return time.plusMillis(Math.round(seconds * 1000));
  }
}
