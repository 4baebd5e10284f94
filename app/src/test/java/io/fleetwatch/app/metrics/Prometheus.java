package io.fleetwatch.app.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Programs;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A real Prometheus with all the shipped rules, which scrapes every second. */
final class Prometheus implements AutoCloseable {
  private final String url = "http://127.0.0.1:" + Ports.free();
  private final Path targets = Scratch.file("targets.json", "[]");
  private final Child process;

  Prometheus() {
    String config =
        """
        global: {scrape_interval: 1s, evaluation_interval: 1s}
        rule_files: ["%s/*.rules.yml"]
        scrape_configs:
          - job_name: fleetwatch
            file_sd_configs: [{files: ["%s"], refresh_interval: 1s}]
        """
            .formatted(Shipped.RULES.toAbsolutePath(), targets);
    process =
        Child.of(
                Programs.require("prometheus"),
                "--config.file=" + Scratch.file("prometheus.yml", config),
                "--storage.tsdb.path=" + Scratch.folder(),
                "--web.listen-address=" + URI.create(url).getAuthority())
            .until(() -> Http.get(url + "/-/ready").status() == 200);
  }

  /** Scrapes these instances and no others, and waits until each has shown its findings. */
  void scrape(String... instances) throws IOException {
    List<String> addresses = Stream.of(instances).map(i -> URI.create(i).getAuthority()).toList();
    ArrayNode groups = JsonNodeFactory.instance.arrayNode();
    addresses.forEach(groups.addObject().putArray("targets")::add);
    Files.writeString(targets, groups.toString());
    Pipeline.eventually(
        () ->
            assertThat(query("fleetwatch_findings_caught_up == 1"))
                .extracting(sample -> sample.at("/metric/instance").asText())
                .containsAll(addresses));
  }

  List<JsonNode> query(String expression) {
    return get("query?query=" + URLEncoder.encode(expression, UTF_8))
        .path("result")
        .valueStream()
        .toList();
  }

  JsonNode get(String path) {
    Http.Response response = Http.get(url + "/api/v1/" + path);
    assertThat(response.status()).as("%s: %s", path, response.body()).isEqualTo(200);
    return response.json().path("data");
  }

  @Override
  public void close() {
    process.close();
  }
}
