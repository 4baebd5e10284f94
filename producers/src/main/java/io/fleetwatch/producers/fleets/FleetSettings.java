package io.fleetwatch.producers.fleets;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.schemas.fleets.FleetId;
import java.net.URI;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Something to poll: one fleet, or whichever fleets a rule finds. */
public sealed interface FleetSettings {
  /** The statistic of SageMaker's {@code ModelLatency} that is held to an SLO unless told. */
  String LATENCY_STATISTIC = "p95";

  /**
   * A fleet on AWS.
   *
   * @param load null for the metric of its scale-out alarm
   * @param latency null for {@code ModelLatency} on SageMaker, and for none elsewhere
   */
  record Aws(
      AwsResource resource,
      AwsAccess access,
      FleetOptions options,
      @Nullable CloudWatchMetric load,
      @Nullable CloudWatchMetric latency)
      implements FleetSettings {

    /** Its identity, once its region is known. */
    public FleetId idIn(String region) {
      return FleetId.newBuilder()
          .setAccount(access.account())
          .setRegion(region)
          .setResource(resource.id())
          .build();
    }
  }

  /**
   * The fleets of some kinds that match a name and carry all of some tags.
   *
   * @param name a pattern in which {@code *} is any text and {@code ?} any character
   * @param tags values are patterns too
   */
  record Discovery(
      AwsAccess access,
      Set<AwsResource.Kind> kinds,
      String name,
      Map<String, String> tags,
      FleetOptions options)
      implements FleetSettings {}

  /** A fleet whose counts and signals are PromQL queries, each giving one series. */
  record Prometheus(
      String resource,
      String cluster,
      Server server,
      String desired,
      String ready,
      @Nullable String max,
      @Nullable String load,
      @Nullable String latency,
      FleetOptions options)
      implements FleetSettings {

    public FleetId id() {
      return FleetId.newBuilder().setRegion(cluster).setResource(resource).build();
    }
  }

  /** A server with Prometheus's HTTP API, and the headers to send it, which may be secret. */
  record Server(URI url, Map<String, String> headers) {
    @Override
    public String toString() {
      return url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort());
    }
  }
}
