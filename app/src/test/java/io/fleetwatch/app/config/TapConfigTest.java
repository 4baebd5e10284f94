package io.fleetwatch.app.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.app.UserError;
import io.fleetwatch.producers.tap.TapSettings.InjectLogprobs;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TapConfigTest {
  private static final String TAP = "tap: {listen: '127.0.0.1:1', upstream: 'http://127.0.0.1:2', ";

  @Test
  void injectionIsAFractionOrABlock() {
    assertThat(injection("0.25"))
        .isEqualTo(new InjectLogprobs(0.25, 8, Path.of("data/inject-logprobs.off"), false));
    assertThat(injection("{fraction: 1, max_concurrent: 2, off_switch: /off, sampled: true}"))
        .isEqualTo(new InjectLogprobs(1, 2, Path.of("/off"), true));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "tap: {listen: '127.0.0.1:1'}                                    | upstream: is required",
        "tap: {listen: '127.0.0.1:1', upstream: 'http://127.0.0.1:2/v1'} | only a scheme, host and port",
        "tap: {listen: '0.0.0.0:1', upstream: 'http://localhost:1'}      | would loop",
        TAP + "inject_logprobs: 5}                                       | must be a number from 0",
        TAP + "inject_logprobs: {fration: 1}}                            | did you mean fraction",
        TAP + "ca_file: pom.xml}                                         | PEM certificates",
        TAP + "replica: a, replica_header: b}                            | keep one",
        TAP + "sees_all_traffic: true, replica_header: b}                | can't go with",
        "canary: {every: 1m}                                             | or sagemaker_endpoint is required",
        "canary: {url: 'http://127.0.0.1:2', variant: a}                 | no effect without sagemaker_endpoint",
        "canary: {url: 'http://me:pw@127.0.0.1:2'}                       | no user or password"
      })
  void saysWhatIsWrong(String block, String message) {
    assertThatThrownBy(() -> deployment(block))
        .isInstanceOf(UserError.class)
        .hasMessageContaining(message);
  }

  private static InjectLogprobs injection(String value) {
    Config config = deployment(TAP + "inject_logprobs: " + value + "}");
    return config.deployments().get(0).tap().orElseThrow().settings(Path.of("data")).injection();
  }

  private static Config deployment(String block) {
    return ConfigFile.parse("deployments: [{name: chat, " + block + "}]");
  }
}
