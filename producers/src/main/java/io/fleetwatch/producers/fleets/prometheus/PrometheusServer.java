package io.fleetwatch.producers.fleets.prometheus;

import java.net.URI;
import java.util.Map;

/** A server with Prometheus's HTTP API, and the headers to send it, which may be secret. */
public record PrometheusServer(URI url, Map<String, String> headers) {
  @Override
  public String toString() {
    return url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort());
  }
}
