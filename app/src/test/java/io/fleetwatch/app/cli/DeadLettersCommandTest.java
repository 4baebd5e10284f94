package io.fleetwatch.app.cli;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DeadLettersCommandTest {
  private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");

  @AutoClose private final Pipeline pipeline = Pipeline.start("", Role.NOTIFY);
  private int offset;

  @Test
  void listsTheLatestThatMatchAsText() {
    assertThat(run("list").err()).contains("No dead letters");
    send(letter(Topics.TOKENS, "invalid", new byte[1]));
    send(letter(Topics.TOKENS, "invalid", new byte[1]).setDetail("red \u001b[31m"));
    send(letter(Topics.TOKENS, "late", new byte[1]));
    send(letter(Topics.RUNS, "invalid", new byte[1]));

    Cli result = run("list", "--topic", "tokens", "--reason", "invalid", "--limit", "1");

    assertThat(result.out().lines())
        .containsExactly(
            "2026-03-01T00:00:02Z  " + name(Topics.TOKENS) + "[0]@2  invalid: red \\u001b[31m");
    assertThat(result.err()).contains("1 of 2");
    assertThat(run("list", "--json").jsonLines())
        .extracting(line -> line.path("offset").asInt())
        .containsExactly(1, 2, 3, 4);
    assertThat(run("list", "--topic", "alerts").code()).isEqualTo(Exit.BAD_INPUT);
  }

  @Test
  void replaysEachWholeLetterOnceUnderItsRightKey() {
    byte[] framed = encoded("by-header");
    send(letter(Topics.CAPACITY, "invalid", encoded("wrong-key")));
    send(
        letter(Topics.CAPACITY, "undecodable", Arrays.copyOfRange(framed, 5, framed.length))
            .setSchemaHeader(ByteBuffer.wrap(framed, 0, 5)));
    send(letter(Topics.CAPACITY, "oversized", new byte[10]).setValueBytes(600_000));

    assertThat(run("replay", "--dry-run").out()).startsWith("Would replay 2.");
    assertThat(run("replay", "--reason", "undecodable").out()).startsWith("Replayed 1.");
    assertThat(run("replay").out())
        .startsWith("Replayed 1. Skipped 1 already replayed, and 1 whose");
    assertThat(run("replay").out()).startsWith("Replayed 0. Skipped 2 already replayed");

    eventually(
        () ->
            assertThat(pipeline.committed().entries(Topics.CAPACITY))
                .extracting(entry -> entry.key() + " " + entry.value().getFleet().getResource())
                .containsExactlyInAnyOrder(
                    "live|||wrong-key wrong-key", "live|||by-header by-header"));
  }

  private byte[] encoded(String resource) {
    CapacityReport report =
        CapacityReport.newBuilder()
            .setFleet(FleetId.newBuilder().setResource(resource).build())
            .build();
    return pipeline
        .cluster()
        .wire()
        .serde(Topics.CAPACITY)
        .serializer()
        .serialize(name(Topics.CAPACITY), report);
  }

  private DeadLetter.Builder letter(Topic<?> topic, String reason, byte[] value) {
    offset++;
    return DeadLetter.newBuilder()
        .setTopic(name(topic))
        .setPartition(0)
        .setOffset(offset)
        .setTime(START.plusSeconds(offset))
        .setReason(reason)
        .setDetail("why")
        .setKey("some key")
        .setValue(ByteBuffer.wrap(value))
        .setValueBytes(value.length);
  }

  private void send(DeadLetter.Builder letter) {
    pipeline.send(Topics.DEAD_LETTERS, letter.build());
  }

  private String name(Topic<?> topic) {
    return pipeline.cluster().wire().name(topic);
  }

  private Cli run(String... args) {
    return Cli.run(
        Stream.of(
                Stream.of("dead-letters"),
                Stream.of(args),
                Stream.of("--config", pipeline.configFile().toString()))
            .flatMap(part -> part)
            .toArray());
  }
}
