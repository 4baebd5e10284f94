package io.fleetwatch.producers.toolfiles;

import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Signal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A metric's values as a query gave them.
 *
 * @param id the name that the query's author gave it, or empty
 * @param name the metric's own name or label, or empty
 * @param labels the values of its dimensions
 * @param unit as CloudWatch names it, or empty
 * @param stampedAtEnd whether a value tells of the step before its time, as Prometheus's do
 */
public record SavedSeries(
    String id,
    String name,
    List<String> labels,
    String unit,
    boolean stampedAtEnd,
    NavigableMap<Instant, Double> values) {
  private static final int USUAL_PERIOD = 60;
  private static final int DAY_SECONDS = 86_400;
  private static final Map<String, Double> PER_SECOND =
      Map.of("Seconds", 1.0, "Milliseconds", 1e3, "Microseconds", 1e6);

  /** {@code get-metric-data} prints no units. */
  private static final Map<String, String> AWS_UNITS =
      Map.of(
          "ModelLatency", "Microseconds",
          "OverheadLatency", "Microseconds",
          "FirstChunkLatency", "Microseconds",
          "TargetResponseTime", "Seconds");

  private static final Pattern LATENCY =
      Pattern.compile(
          "(?i)latency|response_?time|duration|ttft|time_to_first_token|\\b(e2e|p50|p9\\d)\\b");
  private static final Pattern REPLICAS =
      Pattern.compile(
          "(?i)(_replicas(_ready|_available)?|\\b(replicas|desired|ready)|DesiredCapacity|InServiceInstances|(Desired|Running)TaskCount)$");

  /** The signal that its id or else its file's name states in so many words. */
  public Optional<Signal> statedSignal(String fileName) {
    for (String text : List.of(id, fileName)) {
      List<String> words = List.of(text.toLowerCase(Locale.ROOT).split("[^a-z]+", -1));
      for (Signal signal : List.of(Signal.LATENCY, Signal.DEMAND, Signal.LOAD)) {
        if (words.contains(signal.name().toLowerCase(Locale.ROOT))) {
          return Optional.of(signal);
        }
      }
    }
    return Optional.empty();
  }

  /** What its names suggest. Empty for a count of replicas, which is no signal. */
  public Optional<Signal> likelySignal(String fileName) {
    List<String> names = List.of(id, name, fileName);
    // A policy may follow a figure in seconds, such as the age of a queue, but hardly a finer one.
    if (names.stream().anyMatch(LATENCY.asPredicate()) || PER_SECOND.getOrDefault(unit, 1.0) > 1) {
      return Optional.of(Signal.LATENCY);
    }
    return names.stream().anyMatch(REPLICAS.asPredicate())
        ? Optional.empty()
        : Optional.of(Signal.LOAD);
  }

  /** Its buckets in order, with latency in seconds. */
  public List<MetricPoint> points(Signal signal, Consumer<String> assumptions) {
    int period = period(assumptions);
    double divisor = signal == Signal.LATENCY ? perSecond(assumptions) : 1;
    List<MetricPoint> points = new ArrayList<>();
    values.forEach(
        (time, value) -> {
          MetricPoint point = new MetricPoint();
          point.setSignal(signal);
          point.setTime(stampedAtEnd ? time.minusSeconds(period) : time);
          point.setPeriodSeconds(period);
          point.setValue(value / divisor);
          points.add(point);
        });
    return points;
  }

  /** No output states the period, and buckets without data are left out. */
  private int period(Consumer<String> assumptions) {
    BigInteger common = BigInteger.ZERO;
    for (Instant time : values.keySet()) {
      long millis = Duration.between(values.firstKey(), time).toMillis();
      common = common.gcd(BigInteger.valueOf(Math.round(millis / 1000.0)));
    }
    if (common.signum() == 0) {
      assumptions.accept("a single point does not show its period, which was taken to be 60 s");
      return USUAL_PERIOD;
    }
    return (int) Math.min(common.longValue(), DAY_SECONDS);
  }

  private double perSecond(Consumer<String> assumptions) {
    Optional<Double> known =
        Stream.concat(
                Stream.of(unit),
                Arrays.stream(name.split(" ", -1)).map(word -> AWS_UNITS.getOrDefault(word, "")))
            .filter(PER_SECOND::containsKey)
            .findFirst()
            .map(PER_SECOND::get);
    // Seconds are Prometheus's convention, but CloudWatch has none.
    if (known.isEmpty() && !stampedAtEnd) {
      assumptions.accept("latency without a unit was read as seconds");
    }
    return known.orElse(1.0);
  }
}
