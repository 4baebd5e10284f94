package io.fleetwatch.app.real.probe;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.LlamaServer;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Programs;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A release saved from a real llama.cpp, against others. */
class LlamaReleaseIT {
  @TempDir private static Path folder;
  private static Path weights;
  private static Path saved;

  @BeforeAll
  static void save() {
    weights = LlamaServer.weights(1);
    saved = folder.resolve("release.json");
    try (LlamaServer server = new LlamaServer(weights)) {
      Cli run = Cli.run("probe", "--url", server.uri(), "--compare-only", "--save", saved);
      assertThat(run.code()).as(run.out()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-np 4", "-np 1 -b 32 -ub 8", "-np 8 -ub 32 -fa off"})
  void passesItselfUnderOtherBatching(String flags) {
    assertThat(against(weights, flags.split(" ", -1))).isEqualTo("0 same null");
  }

  @ParameterizedTest
  @CsvSource({"F16, 0 same null", "Q4_0, 1 different quantisation"})
  void failsOnlyCoarseQuantisation(String type, String expected) {
    Path quantised = folder.resolve(type + ".gguf");
    try (Child maker = Child.of(Programs.require("llama-quantize"), weights, quantised, type)) {
      assertThat(maker.awaitExit()).as(maker::log).isZero();
    }

    assertThat(against(quantised)).isEqualTo(expected);
  }

  @Test
  void failsOtherWeights() {
    assertThat(against(LlamaServer.weights(2))).isEqualTo("1 different weights");
  }

  @Test
  void failsAnotherTemplate() {
    assertThat(against(weights, "--chat-template", "zephyr")).isEqualTo("1 different template");
  }

  /** The exit code, the finding and the likely cause. */
  private static String against(Path model, String... flags) {
    try (LlamaServer server = new LlamaServer(model, flags)) {
      Cli run =
          Cli.run("probe", "--url", server.uri(), "--compare-only", "--against", saved, "--json");
      JsonNode drift = run.jsonLines().get(0).path("drift");

      return run.code() + " " + drift.path("finding").asText() + " " + drift.path("cause").asText();
    }
  }
}
