package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.Signal;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * What a fleet's latest buckets say of what is in service. A series counts if most of its last few
 * minutes were high, so that one sample changes no severity.
 *
 * @param overloaded whether any signal shows it
 * @param breachesSlo whether latency does
 * @param breachesSloWhenWhole whether it did with all that was desired in service
 * @param seenThrough how far the load of every scale-out rule is known. Latency speaks only for a
 *     fleet that has no such rule.
 */
public record Overload(
    boolean overloaded, boolean breachesSlo, boolean breachesSloWhenWhole, Instant seenThrough) {
  private static final Duration LOOKED_AT = Duration.ofMinutes(5);

  public static Overload at(Timeline timeline, Instant time) {
    List<BucketReading> readings =
        BucketReadings.between(
            timeline, null, time.minus(BucketReadings.LONGEST_GAP), time.plusMillis(1));
    Map<String, Instant> newest = new HashMap<>();
    readings.forEach(reading -> newest.put(reading.series(), reading.end()));
    Map<String, Integer> lead = new HashMap<>();
    int leadWhenWhole = 0;
    for (BucketReading reading : readings) {
      if (reading.end().plus(LOOKED_AT).isAfter(newest.get(reading.series()))) {
        lead.merge(reading.series(), reading.overloaded() ? 1 : -1, Integer::sum);
        if (reading.point().getSignal() == Signal.LATENCY) {
          leadWhenWhole += reading.pressing() ? 1 : -1;
        }
      }
    }
    return new Overload(
        lead.values().stream().anyMatch(highs -> highs > 0),
        lead.getOrDefault(Signal.LATENCY.name(), 0) > 0,
        leadWhenWhole > 0,
        seenThrough(new Policy(timeline.policyAt(time), null), newest));
  }

  private static Instant seenThrough(Policy policy, Map<String, Instant> newest) {
    Function<String, Instant> endOf = series -> newest.getOrDefault(series, Instants.BEGINNING);
    Instant main =
        policy.load() == null
            ? endOf.apply(Signal.LATENCY.name())
            : Instants.max(endOf.apply(Signal.LOAD.name()), endOf.apply(Signal.DEMAND.name()));
    return policy.furtherRules().stream()
        .map(rule -> endOf.apply(BucketReading.seriesOfRule(rule.getName())))
        .reduce(main, Instants::min);
  }
}
