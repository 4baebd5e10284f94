package io.fleetwatch.bench.scorecard;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.registry.SchemaRegistry;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.streams.audit.AuditSettings;
import io.fleetwatch.streams.audit.TokenTopology;
import io.fleetwatch.streams.plumbing.StreamsDefaults;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TestOutputTopic;
import org.apache.kafka.streams.TopologyTestDriver;

/** The token topology with its default alert settings, on a clock of its own and with no broker. */
final class AuditPlayback implements AutoCloseable {
  private static final Duration BETWEEN_EXCHANGES = Duration.ofSeconds(1);

  private final Path folder = Files.createTempDirectory("scorecard");
  private final TopologyTestDriver driver;
  private final TestInputTopic<String, TokenBatch> tokens;
  private final TestOutputTopic<String, Alert> alerts;
  private Instant now = Instant.parse("2026-03-01T12:00:00Z");

  AuditPlayback() throws IOException {
    Wire wire = Wire.of(Topics.DEFAULT, new ListedSchemas());
    Properties properties = new Properties();
    properties.putAll(StreamsDefaults.of("audit", folder, 32 << 20));
    // The driver needs an address, and never connects to it.
    properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "127.0.0.1:9");
    driver =
        new TopologyTestDriver(
            TokenTopology.build(wire, AuditSettings.DEFAULTS, new StreamsConfig(properties)),
            properties,
            now);
    tokens =
        driver.createInputTopic(
            wire.name(Topics.TOKENS),
            new StringSerializer(),
            wire.serde(Topics.TOKENS).serializer());
    alerts =
        driver.createOutputTopic(
            wire.name(Topics.ALERTS),
            new StringDeserializer(),
            wire.serde(Topics.ALERTS).deserializer());
  }

  Instant now() {
    return now;
  }

  /** Delivers one exchange, and tells whether a critical alert followed. */
  boolean pages(List<TokenBatch> exchange) {
    exchange.forEach(batch -> tokens.pipeInput(batch.getDeployment(), batch, now));
    now = now.plus(BETWEEN_EXCHANGES);
    driver.advanceWallClockTime(BETWEEN_EXCHANGES);
    return alerts.readValuesToList().stream()
        .anyMatch(alert -> alert.getSeverity() == Severity.CRITICAL);
  }

  @Override
  public void close() throws IOException {
    driver.close();
    Utils.delete(folder.toFile());
  }

  private static final class ListedSchemas implements SchemaRegistry {
    private final List<Schema> schemas = new ArrayList<>();

    @Override
    public int idOf(String subject, Schema schema) {
      if (!schemas.contains(schema)) {
        schemas.add(schema);
      }
      return schemas.indexOf(schema) + 1;
    }

    @Override
    public Optional<Schema> byId(int id) {
      return Optional.of(schemas.get(id - 1));
    }

    @Override
    public Optional<Schema> byGuid(UUID guid) {
      return Optional.empty();
    }
  }
}
