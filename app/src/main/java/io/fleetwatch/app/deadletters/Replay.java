package io.fleetwatch.app.deadletters;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.CommittedRecord;
import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.schemas.AvroSerde;
import io.fleetwatch.schemas.Outages;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.DeadLetter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the dead letters. The tap's records are not checked for repeats, so a letter sent
 * twice would be counted twice: a consumer group for each topic and reason remembers how far
 * earlier passes got. A record that fails again comes back as a new letter.
 */
public final class Replay {
  private static final int CHECKPOINT = 500;

  /**
   * What became of the chosen letters.
   *
   * @param incomplete those that hold only the start of their value, or no value
   */
  public record Outcome(long sent, long alreadySent, long incomplete) {}

  private final Cluster cluster;
  private final Admin admin;
  private final Producer<String, byte[]> producer;
  private final boolean dryRun;
  private final Map<Topic<?>, Deserializer<?>> deserializers = new HashMap<>();
  private final Map<String, Map<TopicPartition, OffsetAndMetadata>> earlier = new HashMap<>();
  private final Map<String, Map<TopicPartition, OffsetAndMetadata>> reached = new HashMap<>();
  private final List<Future<?>> unacknowledged = new ArrayList<>();
  private long sent;
  private long alreadySent;
  private long incomplete;

  private Replay(Cluster cluster, Admin admin, Producer<String, byte[]> producer, boolean dryRun) {
    this.cluster = cluster;
    this.admin = admin;
    this.producer = producer;
    this.dryRun = dryRun;
  }

  /** The choice must go by topic and reason alone, since that is how progress is kept. */
  public static Outcome run(Cluster cluster, Predicate<DeadLetter> chosen, boolean dryRun) {
    Map<String, Object> properties = new HashMap<>(cluster.endpoints().kafka());
    try (Admin admin = cluster.admin();
        var producer =
            new KafkaProducer<>(properties, new StringSerializer(), new ByteArraySerializer());
        Follower follower = new Follower(cluster, "replay")) {
      Replay replay = new Replay(cluster, admin, producer, dryRun);
      // What fails again during this pass must wait for the next, or a long pass would chase it.
      Map<Integer, Long> ends = ends(cluster);
      follower.on(
          Topics.DEAD_LETTERS,
          entry -> {
            DeadLetter letter = entry.value();
            if (letter != null
                && entry.offset() < ends.getOrDefault(entry.partition(), 0L)
                && chosen.test(letter)) {
              replay.take(entry, letter);
            }
          });
      try {
        follower.readToEnd();
      } finally {
        replay.checkpoint();
      }
      return new Outcome(replay.sent, replay.alreadySent, replay.incomplete);
    }
  }

  private static Map<Integer, Long> ends(Cluster cluster) {
    String topic = cluster.wire().name(Topics.DEAD_LETTERS);
    Map<Integer, Long> ends = new HashMap<>();
    try (var consumer = cluster.consumer("replay", Map.of())) {
      consumer
          .endOffsets(
              consumer.partitionsFor(topic).stream()
                  .map(p -> new TopicPartition(topic, p.partition()))
                  .toList())
          .forEach((partition, end) -> ends.put(partition.partition(), end));
    }
    return ends;
  }

  private void take(CommittedRecord<DeadLetter> entry, DeadLetter letter) {
    // Only our own inputs, whatever a record on the dead-letters topic claims.
    Topic<?> topic =
        cluster
            .wire()
            .topics()
            .find(letter.getTopic())
            .filter(Topics.INPUTS::contains)
            .orElse(null);
    if (topic == null) {
      return;
    }
    if (letter.getValueBytes() == 0 || letter.getValue().remaining() != letter.getValueBytes()) {
      incomplete++;
      return;
    }
    String group = cluster.groupId("replay-" + topic.name() + "-" + letter.getReason());
    var partition = new TopicPartition(cluster.wire().name(Topics.DEAD_LETTERS), entry.partition());
    OffsetAndMetadata done =
        earlier
            .computeIfAbsent(
                group,
                g -> result(admin.listConsumerGroupOffsets(g).partitionsToOffsetAndMetadata()))
            .get(partition);
    if (done != null && entry.offset() < done.offset()) {
      alreadySent++;
      return;
    }
    sent++;
    if (!dryRun) {
      unacknowledged.add(producer.send(record(topic, letter)));
      reached
          .computeIfAbsent(group, g -> new HashMap<>())
          .put(partition, new OffsetAndMetadata(entry.offset() + 1));
      if (unacknowledged.size() >= CHECKPOINT) {
        checkpoint();
      }
    }
  }

  private void checkpoint() {
    unacknowledged.forEach(Replay::result);
    unacknowledged.clear();
    reached.forEach(
        (group, offsets) -> result(admin.alterConsumerGroupOffsets(group, offsets).all()));
    reached.clear();
  }

  private ProducerRecord<String, byte[]> record(Topic<?> topic, DeadLetter letter) {
    Headers headers = new RecordHeaders();
    if (letter.getSchemaHeader() != null) {
      headers.add(AvroSerde.SCHEMA_HEADER, bytes(letter.getSchemaHeader()));
    }
    byte[] value = bytes(letter.getValue());
    return new ProducerRecord<>(
        cluster.wire().name(topic), null, key(topic, letter, headers, value), value, headers);
  }

  /** The key that the value calls for, which mends a record whose only fault was its key. */
  private <T extends SpecificRecord> @Nullable String key(
      Topic<T> topic, DeadLetter letter, Headers headers, byte[] value) {
    Deserializer<?> deserializer =
        deserializers.computeIfAbsent(topic, t -> cluster.wire().serde(t).deserializer());
    try {
      return topic.keyOf(
          topic.type().cast(deserializer.deserialize(cluster.wire().name(topic), headers, value)));
    } catch (RuntimeException e) {
      if (Outages.isOutage(e)) {
        throw e;
      }
      return letter.getKey();
    }
  }

  private static byte[] bytes(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }

  private static <T> T result(Future<T> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw new KafkaException("The replay stopped early; run it again to go on", e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }
}
