package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.Signal;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a fleet's latest buckets say of what is in service. A series counts if most of its last few
 * minutes were high, so that one sample changes no severity.
 *
 * @param overloaded whether any signal shows it
 * @param breachesSlo whether latency does
 * @param seenThrough the end of the newest bucket
 */
public record Overload(boolean overloaded, boolean breachesSlo, Instant seenThrough) {
  private static final Duration LOOKED_AT = Duration.ofMinutes(5);

  public static Overload at(Timeline timeline, Instant time) {
    List<BucketReading> readings =
        BucketReadings.between(
            timeline, null, time.minus(BucketReadings.LONGEST_GAP), time.plusMillis(1));
    Map<String, Instant> newest = new HashMap<>();
    readings.forEach(reading -> newest.put(reading.series(), reading.end()));
    Map<String, Integer> lead = new HashMap<>();
    for (BucketReading reading : readings) {
      if (reading.end().plus(LOOKED_AT).isAfter(newest.get(reading.series()))) {
        lead.merge(reading.series(), reading.overloaded() ? 1 : -1, Integer::sum);
      }
    }
    return new Overload(
        lead.values().stream().anyMatch(highs -> highs > 0),
        lead.getOrDefault(Signal.LATENCY.name(), 0) > 0,
        newest.values().stream().reduce(Instants.BEGINNING, Instants::max));
  }
}
