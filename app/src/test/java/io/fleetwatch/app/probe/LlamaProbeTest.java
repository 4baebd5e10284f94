package io.fleetwatch.app.probe;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.LlamaServer;
import io.fleetwatch.app.testing.TamperingProxy;
import io.fleetwatch.testing.Scratch;
import java.net.URI;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The probe against real sampling. */
class LlamaProbeTest {
  @Test
  void passesAHealthyServerAndFitsItsPromptsToTheContext() {
    Cli run = probe(LlamaServer.healthy(), "--json");

    assertThat(run.code()).as(run.out()).isZero();
    JsonNode result = run.jsonLines().get(0);
    assertThat(result.path("engine").asText()).isEqualTo("llamacpp");
    assertThat(result.path("verified_tokens").asInt()).isGreaterThan(1_500);
    assertThat(result.path("prompt_tokens").asInt()).isBetween(450, 1_024);
    assertThat(result.path("failed_requests").asInt()).isZero();
    assertThat(result.path("one_alternative_blind").asBoolean()).isFalse();
    assertThat(result.path("defaults")).hasToString("{\"min_p\":0.05,\"top_k\":40,\"top_p\":0.95}");
  }

  @Test
  void failsItBehindAShimThatSwapsTemperatures() {
    try (TamperingProxy proxy = TamperingProxy.swappingTemperatures(LlamaServer.healthy())) {
      Cli run = probe(proxy.uri(), "--prompt-tokens", 300);

      assertThat(run.code()).as(run.out()).isEqualTo(1);
      assertThat(run.out())
          .contains("FAIL", "none while requests ran alone", "gets temperature")
          .doesNotContainPattern("Hidden default.*penalty");
    }
  }

  @Test
  void namesAHiddenDefaultWithoutAccusingTheServer() {
    try (LlamaServer server = new LlamaServer("--repeat-penalty", "1.3")) {
      Cli run = probe(server.uri(), "--prompt-tokens", 300);

      assertThat(run.code()).as(run.out()).isZero();
      assertThat(run.out()).contains("defaults: {repeat_penalty: 1.3,", "PASS");
    }
  }

  @Test
  void namesAHiddenDryPenalty() {
    try (LlamaServer server =
        new LlamaServer("--dry-multiplier", "0.8", "--dry-allowed-length", "1")) {
      Cli run = probe(server.uri(), "--prompt-tokens", 100);

      assertThat(run.code()).as(run.out()).isZero();
      assertThat(run.out()).contains("defaults: {dry_multiplier: 0.8,");
    }
  }

  private static Cli probe(URI server, Object... more) {
    Stream<Object> common =
        Stream.of(
            "probe",
            "--url",
            server,
            "--requests",
            16,
            "--waves",
            4,
            "--seed",
            1,
            "--save-wave",
            Scratch.folder().resolve("wave.json"));
    return Cli.run(Stream.concat(common, Stream.of(more)).toArray());
  }
}
