package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.streams.MemoryRegistry;
import io.fleetwatch.streams.plumbing.StreamsDefaults;
import io.fleetwatch.streams.tokens.Judgement;
import io.fleetwatch.streams.tokens.SequenceJudge;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;

/** The token topology under a test driver, with a clock that the test moves. */
final class Audit implements AutoCloseable {
  static final Instant START = Instant.parse("2026-03-01T12:00:00Z");

  final TopologyTestDriver driver;
  private final Wire wire = MemoryRegistry.wire();
  private final Map<Topic<?>, List<KeyValue<String, ?>>> read = new HashMap<>();
  private Instant now = START;
  private int exchanges;

  Audit(Path folder, AuditSettings settings) {
    this(folder, settings, () -> new SequenceJudge()::judge);
  }

  Audit(Path folder, AuditSettings settings, Supplier<Function<TokenBatch, Judgement>> judges) {
    Properties properties = new Properties();
    properties.putAll(StreamsDefaults.of("audit", folder, 32 << 20));
    properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "127.0.0.1:9");
    driver =
        new TopologyTestDriver(
            TokenTopology.build(wire, settings, new StreamsConfig(properties), judges),
            properties,
            START);
  }

  Instant now() {
    return now;
  }

  /** A whole greedy exchange of the tap's that took half a second, violations last. */
  TokenBatch greedy(String replica, int clean, int violations) {
    TokenColumns.Packer tokens = new TokenColumns.Packer();
    for (int i = 0; i < clean + violations; i++) {
      tokens.add(i < clean ? -0.25f : -2.25f, -0.25f, -2.25f);
    }
    TokenBatch batch = new TokenBatch();
    batch.setDeployment("chat");
    batch.setModel("llama");
    batch.setReplica(replica);
    batch.setFingerprint("b9222");
    batch.setOrigin(Origin.TAP);
    batch.setExchangeId("e" + exchanges++);
    batch.setStartedAt(now.minusMillis(500));
    batch.setTime(now);
    batch.setLast(true);
    batch.setDefaultsDeclared(true);
    batch.setSampling(greedySettings());
    batch.setTexts(List.of());
    tokens.packInto(batch);
    return batch;
  }

  /** The same for a request at temperature 0.8 whose {@code top_k} of 1 the violations break. */
  TokenBatch sampled(String replica, int lawful, int violations) {
    TokenBatch batch = greedy(replica, lawful, violations);
    batch.getSampling().setGreedy(false);
    batch.getSampling().setTemperature(0.8);
    batch.getSampling().setTopK(1);
    return batch;
  }

  static Sampling greedySettings() {
    Sampling sampling = new Sampling();
    sampling.setGreedy(true);
    sampling.setLogprobs(LogprobKind.RAW);
    sampling.setPenalties(Map.of());
    return sampling;
  }

  static TokenBatch with(TokenBatch batch, Consumer<TokenBatch> change) {
    change.accept(batch);
    return batch;
  }

  void send(TokenBatch... batches) {
    for (TokenBatch batch : batches) {
      sendBytes(wire.serde(Topics.TOKENS).serializer().serialize(wire.name(Topics.TOKENS), batch));
    }
  }

  void sendBytes(byte[] value) {
    driver
        .createInputTopic(
            wire.name(Topics.TOKENS), new StringSerializer(), new ByteArraySerializer())
        .pipeInput("key", value, now);
  }

  /** Lets pending counts through, and then the rest of the time pass. */
  void pass(Duration time) {
    Duration second = Duration.ofSeconds(1);
    for (Duration step : List.of(second, time.minus(second))) {
      now = now.plus(step);
      driver.advanceWallClockTime(step);
    }
  }

  void settle() {
    pass(Duration.ofSeconds(1));
  }

  <T extends SpecificRecord> List<T> all(Topic<T> topic) {
    return records(topic).stream().map(record -> topic.type().cast(record.value)).toList();
  }

  /** What a compacted topic comes to, in order of key. */
  <T extends SpecificRecord> List<T> latest(Topic<T> topic) {
    Map<String, T> table = new TreeMap<>();
    records(topic).forEach(r -> table.compute(r.key, (key, old) -> topic.type().cast(r.value)));
    return List.copyOf(table.values());
  }

  List<Alert> alerts(AlertKind kind) {
    return all(Topics.ALERTS).stream().filter(alert -> alert.getKind() == kind).toList();
  }

  Alert alert(AlertKind kind) {
    List<Alert> alerts = alerts(kind);
    return alerts.get(alerts.size() - 1);
  }

  private <T extends SpecificRecord> List<KeyValue<String, ?>> records(Topic<T> topic) {
    List<KeyValue<String, ?>> records = read.computeIfAbsent(topic, t -> new ArrayList<>());
    records.addAll(
        driver
            .createOutputTopic(
                wire.name(topic), new StringDeserializer(), wire.serde(topic).deserializer())
            .readKeyValuesToList());
    return records;
  }

  @Override
  public void close() {
    driver.close();
  }
}
