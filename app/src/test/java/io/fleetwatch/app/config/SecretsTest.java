package io.fleetwatch.app.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.testing.Scratch;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each secret here is made of {@code zq} and {@code xj}, which no message has of its own. */
class SecretsTest {
  private static final String SASL =
      """
      schema_registry: {schema.registry.url: "http://127.0.0.1:9"}
      kafka:
        bootstrap.servers: 127.0.0.1:9
        security.protocol: SASL_PLAINTEXT
        sasl.mechanism: PLAIN
        sasl.jaas.config: org.apache.kafka.common.security.plain.PlainLoginModule required username="me" %s
      """;

  static Stream<List<String>> slips() {
    return Stream.of(
        List.of(
            SASL.formatted("password=\"zq\"xj\";"), "kafka.sasl.jaas.config: is not a JAAS line"),
        List.of(SASL.formatted("password=zq xj;"), "kafka.sasl.jaas.config: is not a JAAS line"),
        List.of(
            "streams: {properties: {consumer.sasl.jaas.config: 'zq xj;'}}", "is not a JAAS line"),
        List.of("http:\n  token: *zqxj", "line 2, column 10: not valid YAML"),
        List.of("http:\n  token: &zqxj", "line 2: put single quotes"),
        List.of("http: {token:zqxj}", "line 1: write `key: value`"),
        List.of("http: {token: zq,xj}", "http.(not shown): unknown key"),
        List.of("http:\n  listen: 127.0.0.1:80\n    token:zqxj", "line 2: this value runs on"),
        List.of("http:\n  token: zq${xj}", "line 2: the environment variable in ${...}"));
  }

  @ParameterizedTest
  @MethodSource("slips")
  void doctorSaysWhereTheSlipIsAndRepeatsNoneOfTheSecret(List<String> slip) {
    Cli doctor = Cli.run("doctor", "--config", Scratch.file("f.yaml", slip.get(0)));

    assertThat(doctor.code()).isEqualTo(2);
    assertThat(doctor.out() + doctor.err()).contains(slip.get(1)).doesNotContain("zq", "xj");
  }

  @Test
  void noPunctuationInOrBeforeASecretBringsItIntoAnError() {
    List<String> places =
        List.of(
            "http:\n  token: %s",
            "http:\n  token:%s",
            "http: {token: %s}",
            "http: {token:%s}",
            "http: {token %s}",
            "http: {token: \"%s\"}",
            "alerts: {webhook: {url: 'http://a', bearer_token: %s}}",
            "alerts: {slack: https://a/%s}",
            "aws: {access_key_id: a, secret_access_key: %s}",
            "kafka: {bootstrap.servers: 'a:1', ssl.key.password:%s}",
            SASL.formatted("password=\"%s\";"));
    int refused = 0;
    for (String place : places) {
      for (char mark : "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ \t".toCharArray()) {
        for (String secret :
            List.of(mark + "zqxj", "zq" + mark + "xj", mark + "zq" + mark + "xj")) {
          String yaml = place.formatted(secret);
          try {
            assertThat(ConfigFile.parse(yaml, Map.of()).toString())
                .as(yaml)
                .doesNotContain("zq", "xj");
          } catch (UserError e) {
            refused++;
            assertThat(e.getMessage()).as(yaml).doesNotContain("zq", "xj");
          }
        }
      }
    }
    assertThat(refused).isPositive();
  }

  @Test
  void aJaasLineFromOneOfKafkasProvidersIsCheckedAsKafkaWillSeeIt() {
    String yaml =
        """
        schema_registry: {schema.registry.url: "http://127.0.0.1:9"}
        kafka:
          bootstrap.servers: 127.0.0.1:9
          config.providers: file
          config.providers.file.class: org.apache.kafka.common.config.provider.FileConfigProvider
          sasl.jaas.config: ${file:%s:jaas}
        """
            .formatted(Scratch.file("login.properties", "jaas=Module required password=\"zq\";"));

    assertThat(ConfigFile.parse(yaml).cluster().external()).isPresent();
  }
}
