package io.fleetwatch.app.metrics;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The samples of one scrape, gathered by metric. */
final class ScrapeSamples {
  /** A metric, named without its prefix or a counter's suffix. */
  record Metric(boolean counter, String name, String help) {
    static Metric counter(String name, String help) {
      return new Metric(true, name, help);
    }

    static Metric gauge(String name, String help) {
      return new Metric(false, name, help);
    }
  }

  private final Map<Metric, Map<Labels, Double>> samples = new HashMap<>();

  /** An unknown value makes no sample, and values with the same labels are summed. */
  void add(Metric metric, Labels labels, @Nullable Number value) {
    if (value != null) {
      samples
          .computeIfAbsent(metric, m -> new HashMap<>())
          .merge(labels, value.doubleValue(), Double::sum);
    }
  }

  MetricSnapshots snapshots() {
    MetricSnapshots.Builder all = MetricSnapshots.builder();
    samples.forEach(
        (metric, values) -> {
          String name = "fleetwatch_" + metric.name();
          if (metric.counter()) {
            CounterSnapshot.Builder counter =
                CounterSnapshot.builder().name(name).help(metric.help());
            // A negative count from a foreign writer would fail the whole scrape.
            values.forEach(
                (labels, value) ->
                    counter.dataPoint(
                        CounterDataPointSnapshot.builder()
                            .labels(labels)
                            .value(Math.max(0, value))
                            .build()));
            all.metricSnapshot(counter.build());
          } else {
            GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(metric.help());
            values.forEach(
                (labels, value) ->
                    gauge.dataPoint(
                        GaugeDataPointSnapshot.builder().labels(labels).value(value).build()));
            all.metricSnapshot(gauge.build());
          }
        });
    return all.build();
  }
}
