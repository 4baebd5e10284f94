package io.fleetwatch.simulator.llm;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.testing.Http;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SimulatedLlmTest {
  @AutoClose private final SimulatedLlm server = new SimulatedLlm("sim", 1, Duration.ofMillis(1));

  @Test
  void refusesSettingsThatMakeNoSense() {
    for (String body : List.of("", "[", "{\"max_tokens\":0}", "{\"temperature\":\"hot\"}")) {
      assertThat(Http.post(server.uri() + "/v1/completions", body).status())
          .as(body)
          .isEqualTo(400);
    }
  }
}
