package io.fleetwatch.app.metrics;

import io.fleetwatch.app.metrics.ScrapeSamples.Metric;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.DeadLetterTotal;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.streams.plumbing.Rejection;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Firing alerts and dead letters as metrics. */
final class AlertSeries {
  private static final Metric FIRING =
      Metric.gauge("alert_firing", "1 for each alert while it fires");
  private static final Metric COUNT = Metric.gauge("firing_alerts", "How many alerts are firing");
  private static final Metric DEAD_LETTERS =
      Metric.counter("dead_letters", "Input records that could not be used");

  private AlertSeries() {}

  static void addAlerts(ScrapeSamples series, Collection<Alert> firing) {
    for (Severity severity : Severity.values()) {
      series.add(COUNT, Labels.of("severity", Records.word(severity)), 0);
    }
    for (Alert alert : firing) {
      Labels severity = Labels.of("severity", Records.word(alert.getSeverity()));
      series.add(COUNT, severity, 1);
      Labels labels =
          severity.add("kind", Records.word(alert.getKind())).add("alert_id", alert.getId());
      for (Map.Entry<String, String> label : alert.getLabels().entrySet()) {
        if (label.getKey().matches("[a-z][a-z_]*") && !labels.contains(label.getKey())) {
          labels = labels.add(label.getKey(), label.getValue());
        }
      }
      series.add(FIRING, labels, 1);
    }
  }

  static void addDeadLetters(ScrapeSamples series, String topic, @Nullable DeadLetterTotal total) {
    for (Rejection.Reason reason : Rejection.Reason.values()) {
      series.add(
          DEAD_LETTERS,
          Labels.of("topic", topic, "reason", reason.word()),
          total == null ? 0L : total.getReasons().getOrDefault(reason.word(), 0L));
    }
  }
}
