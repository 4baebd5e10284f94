package io.fleetwatch.streams.lag;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.streams.MemoryRegistry;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.state.HeldFleets;
import io.fleetwatch.streams.lag.state.LagSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/** The lag topology under a test's clock, which is also the broker's. */
final class LagDriver implements AutoCloseable {
  private final Wire wire = MemoryRegistry.wire();
  private final TopologyTestDriver driver;
  private final Map<Topic<?>, List<KeyValue<String, byte[]>>> output = new HashMap<>();
  private Instant now;

  LagDriver(long second) {
    this(second, LagSettings.DEFAULTS);
  }

  LagDriver(long second, LagSettings settings) {
    this(second, settings, 64 << 20);
  }

  /** It keeps nothing in memory between turns, so it sees what a test writes to its stores. */
  static LagDriver forgetful(long second) {
    return new LagDriver(second, LagSettings.DEFAULTS, 0);
  }

  private LagDriver(long second, LagSettings settings, long heldBytes) {
    Properties properties = new Properties();
    properties.put(StreamsConfig.APPLICATION_ID_CONFIG, "lag-" + UUID.randomUUID());
    properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "127.0.0.1:9");
    properties.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    properties.put(StreamsConfig.ENSURE_EXPLICIT_INTERNAL_RESOURCE_NAMING_CONFIG, true);
    now = Story.at(second);
    StreamsBuilder builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(properties)));
    LagTopology.addTo(builder, wire, settings, new HeldFleets(heldBytes));
    driver = new TopologyTestDriver(builder.build(), properties, now);
  }

  /** Sends what a live source would have sent in {@code [from, to)}, each at its time. */
  void play(Story story, int from, int to) {
    for (Story.Told told : story.told()) {
      if (told.at() >= from && told.at() < to) {
        advanceTo(told.at());
        send(told.report());
      }
    }
  }

  /** Sends reports all at once, and waits for revisions that were put off. */
  void send(List<SpecificRecord> reports) {
    reports.forEach(this::send);
    advance(Duration.ofSeconds(10));
  }

  void send(SpecificRecord report) {
    send(report, now);
  }

  void send(SpecificRecord record, Instant received) {
    FleetReport report = FleetReport.of(record);
    send(report.topic(), Keys.of(report.fleet()), encode(report.topic(), record), received);
  }

  void send(Topic<?> topic, String key, byte[] value, Instant received) {
    driver
        .createInputTopic(wire.name(topic), new StringSerializer(), new ByteArraySerializer())
        .pipeInput(key, value, received);
  }

  void advanceTo(long second) {
    if (Story.at(second).isAfter(now)) {
      advance(Duration.between(now, Story.at(second)));
    }
  }

  void advance(Duration time) {
    now = now.plus(time);
    driver.advanceWallClockTime(time);
  }

  /** Every record written so far, with null for a tombstone. */
  <T extends SpecificRecord> List<T> all(Topic<T> topic) {
    return written(topic).stream().map(record -> decode(topic, record.value)).toList();
  }

  /** What a compacted topic would hold, by key. */
  <T extends SpecificRecord> List<T> latest(Topic<T> topic) {
    Map<String, T> table = new TreeMap<>();
    written(topic).forEach(r -> table.compute(r.key, (key, old) -> decode(topic, r.value)));
    return List.copyOf(table.values());
  }

  <K, V> KeyValueStore<K, V> store(String name) {
    return driver.getKeyValueStore(name);
  }

  int entries(String store) {
    List<Object> keys = new ArrayList<>();
    try (KeyValueIterator<Object, Object> all = driver.getKeyValueStore(store).all()) {
      all.forEachRemaining(entry -> keys.add(entry.key));
    }
    return keys.size();
  }

  @Override
  public void close() {
    driver.close();
  }

  private List<KeyValue<String, byte[]>> written(Topic<?> topic) {
    List<KeyValue<String, byte[]>> records = output.computeIfAbsent(topic, t -> new ArrayList<>());
    records.addAll(
        driver
            .createOutputTopic(
                wire.name(topic), new StringDeserializer(), new ByteArrayDeserializer())
            .readKeyValuesToList());
    return records;
  }

  private <T extends SpecificRecord> byte[] encode(Topic<T> topic, SpecificRecord value) {
    return wire.serde(topic).serializer().serialize(wire.name(topic), topic.type().cast(value));
  }

  private <T extends SpecificRecord> T decode(Topic<T> topic, byte[] bytes) {
    return bytes == null
        ? null
        : wire.serde(topic).deserializer().deserialize(wire.name(topic), bytes);
  }
}
