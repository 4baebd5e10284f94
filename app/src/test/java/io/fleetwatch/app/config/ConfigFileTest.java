package io.fleetwatch.app.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.app.UserError;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
  private static final String CLUSTER =
      """
      kafka:
        bootstrap.servers: [a:9092, b:9092]
        ssl.key.password: 0120
      schema_registry:
        schema.registry.url: https://registry.example.com
        basic.auth.user.info: ${LOGIN}
      """;

  @Test
  void anEmptyFileMeansTheEmbeddedBrokerOnLoopback() {
    Config config = ConfigFile.parse("# nothing yet\n");

    assertThat(config.cluster().external()).isEmpty();
    assertThat(config.http().listen()).hasToString("127.0.0.1:8080");
  }

  @Test
  void valuesKeepTheirSpellingAndVariablesCannotAddKeys() {
    String login = "me:p#ss\nhttp: {listen: 0.0.0.0:1}";

    Endpoints endpoints =
        ConfigFile.parse(CLUSTER, Map.of("LOGIN", login)).cluster().external().orElseThrow();

    assertThat(endpoints.kafka())
        .isEqualTo(Map.of("bootstrap.servers", "a:9092,b:9092", "ssl.key.password", "0120"));
    assertThat(endpoints.registry()).containsEntry("basic.auth.user.info", login);
  }

  @ParameterizedTest
  @CsvSource({
    "'${SET}', yes",
    "'${UNSET:-other}', other",
    "'$${SET}', '${SET}'",
    "'a-${SET}-b', a-yes-b",
    "1.10, 1.10"
  })
  void expandsVariables(String written, String meant) {
    Config config = ConfigFile.parse("http:\n  token: " + written, Map.of("SET", "yes"));

    assertThat(config.http().token()).contains(new Secret(meant));
  }

  @Test
  void reportsEveryProblemAtOnce() {
    String yaml =
        """
        kafka: {bootstrap.server: "a:9092", group.id: mine}
        schema_registry: {schema.registry.url: "http://registry", basic.auth.userinfo: "a:b"}
        http: {listen: 8080, token: "${NOT_SET}", listen: 8081}
        stream: {threads: 2}
        streams: {threads: many}
        deployments: [{name: a}, {name: a}, {}]
        """;

    assertThatThrownBy(() -> ConfigFile.parse(yaml, Map.of()))
        .isInstanceOf(UserError.class)
        .hasMessageContainingAll(
            "has 11 problems",
            "line 3: the environment variable NOT_SET is not set",
            "line 3: listen is given twice",
            "kafka.bootstrap.servers: is required",
            "kafka.bootstrap.server: unknown key; did you mean bootstrap.servers?",
            "kafka.group.id: is set by Fleetwatch itself",
            "schema_registry.basic.auth.userinfo: unknown key; did you mean basic.auth.user.info?",
            "http.listen: must be HOST:PORT, such as 127.0.0.1:8080 (got 8081)",
            "stream: unknown key; did you mean streams?",
            "streams.threads: must be a whole number from 1 to 256 (got \"many\")",
            "deployments[1].name: another deployment is already called a",
            "deployments[2].name: is required");
  }

  @Test
  void printsNoSecret() {
    Config config =
        ConfigFile.parse(CLUSTER + "http: {token: hunter2}", Map.of("LOGIN", "me:hunter2"));

    assertThat(config.toString()).doesNotContain("hunter2", "0120");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http: {token: \"hunter2}",
        "http: {public_url: 'ftp://me:hunter2@host'}",
        "kafka: {bootstrap.servers: 'a:1'}\nschema_registry: {schema.registry.url: 'me:hunter2@host'}"
      })
  void errorsRepeatNoSecret(String yaml) {
    assertThatThrownBy(() -> ConfigFile.parse(yaml))
        .isInstanceOf(UserError.class)
        .message()
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsAFileSavedOnWindows(String charset, @TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("f.yaml"),
            "\uFEFFtopics:\r\n  prefix: prod\r\n",
            Charset.forName(charset));

    assertThat(ConfigFile.read(file).cluster().topics().prefix()).isEqualTo("prod");
  }

  @Test
  void followsAnchors() {
    Config config = ConfigFile.parse("deployments:\n- &base {name: a}\n- {<<: *base, name: b}");

    assertThat(config.deployments()).map(DeploymentConfig::name).containsExactly("a", "b");
  }

  @ParameterizedTest
  @CsvSource({"500ms, PT0.5S", "120s, PT2M", "1.5h, PT90M", "2m30s, PT150S", "7d, P7D"})
  void readsDurations(String text, Duration meant) {
    assertThat(Durations.parse(text)).isEqualTo(meant);
  }

  @ParameterizedTest
  @ValueSource(strings = {"120", "", "-5s", "2 minutes"})
  void refusesADurationWithoutAKnownUnit(String text) {
    assertThatThrownBy(() -> Durations.parse(text)).hasMessageContaining("with a unit");
  }
}
