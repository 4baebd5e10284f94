package io.fleetwatch.producers.fleets.kubernetes;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import io.fleetwatch.producers.fleets.FleetHistory;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.prometheus.PrometheusFleetSettings;
import io.fleetwatch.producers.fleets.prometheus.PrometheusSource;
import io.fleetwatch.producers.fleets.prometheus.SignalQueries;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A fleet's past, from the series that kube-state-metrics gave Prometheus. The API keeps none, and
 * only says which series to read and what policy to hold them to.
 */
record KubeStateHistory(FleetObjects read, SignalQueries signals) {
  private static final String HPA = "kube_horizontalpodautoscaler_";

  static SignalQueries prometheusOf(HpaFleet fleet) {
    SignalQueries signals = fleet.settings().prometheus();
    if (signals == null) {
      throw new PollException(
          "Kubernetes keeps no history. Add prometheus: {url: URL} to its entry, with the URL of a Prometheus that scrapes kube-state-metrics");
    }
    return signals;
  }

  FleetHistory between(Instant from, Instant to) {
    Map<Signal, String> queries = new HashMap<>(signals.queries());
    read.metrics().stream().findFirst().ifPresent(main -> queries.put(Signal.LOAD, load(main)));
    PrometheusFleetSettings fleet =
        new PrometheusFleetSettings(
            read.fleet().id(),
            desired(),
            ofTarget("status_replicas_ready"),
            ofHpa("spec_max_replicas", Map.of()),
            ofTarget("status_replicas_updated"),
            ofTarget("status_replicas"),
            null,
            null,
            new SignalQueries(signals.server(), queries),
            read.fleet().settings().options());
    List<FleetHistory> histories = new ArrayList<>();
    new PrometheusSource(List.of(fleet)).history(from, to, histories::add);
    FleetHistory history = histories.get(0);

    FleetPolicy today = read.policy();
    for (CapacityReport report : history.capacity()) {
      FleetPolicy then = report.getPolicy();
      report.setPolicy(
          FleetPolicy.newBuilder(today)
              .setMaxCapacity(then == null ? null : then.getMaxCapacity())
              .setFurtherRules(List.of())
              .build());
    }
    List<String> caveats = new ArrayList<>(history.caveats());
    caveats.add(
        "The HPA is held to today's tolerance and behaviour. kube-state-metrics does not keep its reasons, so a metric that it could not read is a gap, with no alert.");
    if (read.metrics().size() != 1) {
      caveats.add(
          read.metrics().isEmpty()
              ? "There is no HPA now, so its metric is unknown and no load is read."
              : "Of the HPA's metrics, only the first, %s, is read."
                  .formatted(today.getLoadMetric()));
    }
    return new FleetHistory(
        history.fleet(), history.capacity(), history.metrics(), history.activities(), caveats);
  }

  /**
   * The metric as the HPA read it, in terms of today's target, and corrected for the pods as {@link
   * HpaMetric#load} has it.
   */
  private String load(HpaMetric metric) {
    String measure =
        switch (metric.measure()) {
          case VALUE -> "value";
          case AVERAGE_VALUE -> "average";
          case UTILIZATION -> "utilization";
        };
    Map<String, String> labels =
        Map.of("metric_name", metric.name(), "metric_target_type", measure);
    String pods = ofTarget("status_replicas");
    String correction =
        metric.countsDesired()
            ? " * clamp_max(%s / %s, 1)".formatted(pods, desired())
            : metric.isPerPod() ? " * clamp_max(%s / %s, 1)".formatted(desired(), pods) : "";
    return "%s / %s * %s%s unless %s == 1"
        .formatted(
            ofHpa("status_target_metric", labels),
            ofHpa("spec_target_metric", labels),
            metric.target().toPlainString(),
            correction,
            ofHpa("status_condition", Map.of("condition", "ScalingActive", "status", "false")));
  }

  private String desired() {
    return ofTarget(targetKind().equals("statefulset") ? "replicas" : "spec_replicas");
  }

  private String targetKind() {
    return switch (read.target().object().resource().toString()) {
      case "deployments.apps" -> "deployment";
      case "statefulsets.apps" -> "statefulset";
      default ->
          throw new PollException(
              "kube-state-metrics has no counts of %s. Describe the fleet by queries of your own, with resource in place of hpa"
                  .formatted(read.target().describe()));
    };
  }

  private String ofTarget(String suffix) {
    String kind = targetKind();
    return series("kube_" + kind + "_" + suffix, Map.of(kind, read.target().object().name()));
  }

  private String ofHpa(String suffix, Map<String, String> labels) {
    Map<String, String> all = new HashMap<>(labels);
    all.put("horizontalpodautoscaler", read.fleet().name());
    return series(HPA + suffix, all);
  }

  private String series(String name, Map<String, String> labels) {
    Map<String, String> all = new TreeMap<>(labels);
    all.put("namespace", read.fleet().namespace());
    all.putAll(read.fleet().settings().seriesLabels());
    // A JSON string is a PromQL string.
    return all.entrySet().stream()
        .map(label -> label.getKey() + "=" + new TextNode(label.getValue()))
        .collect(joining(",", "max(" + name + "{", "})"));
  }
}
