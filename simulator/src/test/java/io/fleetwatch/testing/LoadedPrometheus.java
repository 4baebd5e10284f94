package io.fleetwatch.testing;

import java.nio.file.Path;

/** A real Prometheus on loopback, which holds the samples that it was started with. */
public final class LoadedPrometheus implements AutoCloseable {
  private final Child server;
  private final String url;

  /**
   * Returns when it is ready.
   *
   * @param samples OpenMetrics lines with times. As they have no staleness markers, a series ends
   *     20 s after its last sample
   */
  public LoadedPrometheus(CharSequence samples) {
    Path data = Scratch.folder();
    try (Child promtool =
        Child.of(
            Programs.require("promtool"),
            "tsdb",
            "create-blocks-from",
            "openmetrics",
            Scratch.file("history.txt", samples + "# EOF\n"),
            data)) {
      if (promtool.awaitExit() != 0) {
        throw new IllegalStateException(promtool.log());
      }
    }
    String address = "127.0.0.1:" + Ports.free();
    url = "http://" + address;
    server =
        Child.of(
                Programs.require("prometheus"),
                "--config.file=" + Scratch.file("prometheus.yml", "scrape_configs: []\n"),
                "--storage.tsdb.path=" + data,
                "--query.lookback-delta=20s",
                "--web.listen-address=" + address)
            .until(() -> Http.get(url + "/-/ready").status() == 200);
  }

  public String url() {
    return url;
  }

  @Override
  public void close() {
    server.close();
  }
}
