package io.fleetwatch.app.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.schemas.AvroSerde;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.DeadLetterTotal;
import io.fleetwatch.schemas.registry.RegistryClient;
import io.fleetwatch.schemas.registry.RegistryException;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.vertx.core.Vertx;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Our client and serde against the embedded registry. */
class RegistryTest {
  private static final Vertx VERTX = Vertx.vertx();
  private static final DeadLetterTotal VALUE =
      new DeadLetterTotal("t", Map.of("late", 1L), Instant.EPOCH);
  private static final Schema EMPTY = SchemaBuilder.record("R").fields().endRecord();
  private static final Schema WITH_REQUIRED =
      SchemaBuilder.record("R").fields().requiredInt("a").endRecord();

  @TempDir Path folder;
  private Registry registry;

  @BeforeEach
  void start() {
    registry = new Registry(VERTX, folder.resolve("registry.json"), 0);
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  @AfterAll
  static void stopVertx() {
    VERTX.close().await();
  }

  @Test
  void aValueWrittenBeforeARestartIsReadAfterIt() {
    byte[] bytes = serde().serializer().serialize("t", VALUE);
    stop();
    start();

    assertThat(bytes).startsWith(0, 0, 0, 0, 1);
    assertThat(serde().deserializer().deserialize("t", bytes)).isEqualTo(VALUE);
  }

  @Test
  void readsAValueWhoseSchemaIsNamedInAHeader() {
    byte[] framed = serde().serializer().serialize("t", VALUE);
    UUID guid =
        UUID.fromString(
            Http.get(registry.url() + "/subjects/t-value/versions/latest")
                .json()
                .get("guid")
                .asText());
    byte[] header =
        ByteBuffer.allocate(17)
            .put((byte) 1)
            .putLong(guid.getMostSignificantBits())
            .putLong(guid.getLeastSignificantBits())
            .array();

    DeadLetterTotal read =
        serde()
            .deserializer()
            .deserialize(
                "t",
                new RecordHeaders().add("__value_schema_id", header),
                Arrays.copyOfRange(framed, 5, framed.length));

    assertThat(read).isEqualTo(VALUE);
  }

  @Test
  void registersNoJavaStringHints() {
    Topics.ALL.forEach(topic -> client().register(topic.name(), topic.schema()));

    assertThat(Topics.ALL)
        .allSatisfy(
            topic ->
                assertThat(
                        Http.get(registry.url() + "/subjects/" + topic.name() + "/versions/1")
                            .json()
                            .get("schema")
                            .asText())
                    .contains(topic.schema().getName())
                    .doesNotContain("avro.java.string"));
  }

  @Test
  void anOutageIsNotABadRecordAndSparesKnownSchemas() {
    AvroSerde<DeadLetterTotal> warm = serde();
    AvroSerde<DeadLetterTotal> cold = serde();
    byte[] bytes = warm.serializer().serialize("t", VALUE);
    registry.close();

    assertThat(warm.deserializer().deserialize("t", bytes)).isEqualTo(VALUE);
    assertThatThrownBy(() -> cold.deserializer().deserialize("t", bytes))
        .isInstanceOfSatisfying(RegistryException.class, e -> assertThat(e.isTemporary()).isTrue());
  }

  @Test
  void anUnknownIdIsABadRecord() {
    assertThatThrownBy(
            () -> serde().deserializer().deserialize("t", new byte[] {0, 0, 0, 0, 99, 0}))
        .isInstanceOf(SerializationException.class)
        .hasMessageContaining("id 99");
  }

  @Test
  void failsOverToTheNextUrl() {
    RegistryClient client =
        client(
            "schema.registry.url",
            "http://127.0.0.1:" + Ports.free() + ", " + registry.url() + "/");

    assertThat(client.idOf("s", EMPTY)).isEqualTo(1);
  }

  @Test
  void withoutAutoRegistrationASchemaMustBeThereAlready() {
    RegistryClient client = client("auto.register.schemas", "false");
    assertThatThrownBy(() -> client.idOf("s", EMPTY)).hasMessageContaining("fleetwatch setup");

    int id = client().register("s", EMPTY);

    assertThat(client.idOf("s", EMPTY)).isEqualTo(id);
  }

  @Test
  void theLatestVersionIsUsedOnlyIfItHasOurLayout() {
    int id = client().register("s", SchemaBuilder.record("R").doc("Reworded").fields().endRecord());
    RegistryClient client = client("auto.register.schemas", "false", "use.latest.version", "true");

    assertThat(client.find("s", EMPTY)).contains(id);
    assertThat(client.find("s", WITH_REQUIRED)).isEmpty();
  }

  @Test
  void refusesAnIncompatibleVersionUntilTheLevelAllowsIt() {
    client().register("s", EMPTY);
    assertThat(client().accepts("s", WITH_REQUIRED)).isFalse();
    assertThatThrownBy(() -> client().register("s", WITH_REQUIRED))
        .hasMessageContaining("HTTP 409");

    Http.send(
        "PUT", registry.url() + "/config/s", "{\"compatibility\": \"FORWARD\"}".getBytes(UTF_8));

    assertThat(client().register("s", WITH_REQUIRED)).isEqualTo(2);
    assertThat(Http.get(registry.url() + "/subjects/s/versions").body()).isEqualTo("[1,2]");
  }

  @ParameterizedTest
  @CsvSource({
    "GET, /subjects/none/versions, 404, 40401",
    "GET, /subjects/s/versions/2, 404, 40402",
    "GET, /schemas/ids/7, 404, 40403",
    "POST, /subjects/s/versions, 422, 42201",
    "GET, /associations/resources/a/b, 404, 404"
  })
  void answersErrorsWithConfluentsCodes(String method, String path, int status, int code) {
    client().register("s", EMPTY);

    Http.Response response =
        Http.send(
            method, registry.url() + path, "{\"schema\": \"\\\"nonsense\\\"\"}".getBytes(UTF_8));

    assertThat(response.status()).isEqualTo(status);
    assertThat(response.json().get("error_code").asInt()).isEqualTo(code);
  }

  private AvroSerde<DeadLetterTotal> serde() {
    return new AvroSerde<>(DeadLetterTotal.class, client());
  }

  private RegistryClient client(String... more) {
    Map<String, String> properties = new HashMap<>(Map.of("schema.registry.url", registry.url()));
    for (int i = 0; i < more.length; i += 2) {
      properties.put(more[i], more[i + 1]);
    }
    return new RegistryClient(properties);
  }
}
