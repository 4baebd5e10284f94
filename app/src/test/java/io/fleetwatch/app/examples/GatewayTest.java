package io.fleetwatch.app.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.config.Endpoints;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.streams.tokens.Judge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class GatewayTest {
  private static final byte[] REQUEST = "{\"temperature\": 0}".getBytes(UTF_8);
  private static final byte[] RESPONSE =
      """
      {"choices": [{"logprobs": {"content": [{"logprob": -3, "top_logprobs": [{"logprob": -1}]}]}}]}
      """
          .getBytes(UTF_8);

  @Test
  void theExamplePublishesToARealBroker() {
    try (Pipeline pipeline = Pipeline.start("", Role.WEB)) {
      Endpoints cluster = pipeline.cluster().endpoints();
      String prefix = pipeline.cluster().wire().topics().prefix();
      Gateway gateway = new Gateway(cluster.bootstrapServers(), cluster.registryUrl(), prefix);

      try (gateway) {
        gateway.onServed("r-1", "pod-1", REQUEST, RESPONSE);
        gateway.onServed("r-2", "pod-1", new byte[0], RESPONSE);
      }

      assertThat(gateway.unaudited.sum()).isEqualTo(1);
      Pipeline.eventually(() -> assertThat(pipeline.all(Topics.TOKENS)).hasSize(1));
      TokenBatch record = pipeline.all(Topics.TOKENS).get(0);
      assertThat(record)
          .extracting(TokenBatch::getOrigin, TokenBatch::getExchangeId, TokenBatch::getReplica)
          .containsExactly(Origin.LIBRARY, "r-1", "pod-1");
      assertThat(record.getSampling().getTopK()).isEqualTo(20);
      assertThat(Judge.judge(record).violations()).hasSize(1);
    }
  }

  @Test
  void theDocsShowThisExample() throws IOException {
    String source =
        Files.readString(Path.of("src/test/java/io/fleetwatch/app/examples/Gateway.java"));

    assertThat(Files.readString(Path.of("../docs/java-api.md")))
        .contains(source.substring(source.indexOf("import ")));
  }
}
