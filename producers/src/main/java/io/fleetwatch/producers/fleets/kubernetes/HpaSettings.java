package io.fleetwatch.producers.fleets.kubernetes;

import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.prometheus.SignalQueries;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What configuration says of a fleet, or of all that a rule finds.
 *
 * @param cluster the cluster's name in findings
 * @param syncPeriod a flag of the controller manager, which the API does not show
 * @param tolerance another such flag, for an HPA that does not set its own
 * @param prometheus where latency, demand and history are, if anywhere
 * @param seriesLabels tell this cluster's kube-state-metrics from others in that Prometheus
 */
public record HpaSettings(
    ClusterAccess access,
    String cluster,
    Duration syncPeriod,
    double tolerance,
    FleetOptions options,
    @Nullable SignalQueries prometheus,
    Map<String, String> seriesLabels) {
  public static final Duration USUAL_SYNC_PERIOD = Duration.ofSeconds(15);
  public static final double USUAL_TOLERANCE = 0.1;
}
