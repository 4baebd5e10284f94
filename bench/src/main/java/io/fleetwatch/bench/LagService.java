package io.fleetwatch.bench;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Wire;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The lag topology in a real {@code serve}, and a producer of its input. */
final class LagService implements FleetTraffic.Sink, AutoCloseable {
  private final Installation site;
  private final Wire wire;
  private final MeasuredProcess serve;
  private final Admin admin;
  private final KafkaProducer<String, byte[]> producer;
  private final Map<TopicPartition, Long> ends = new ConcurrentHashMap<>();
  private final Map<Topic<?>, Serializer<?>> serializers = new HashMap<>();

  LagService(BenchCluster lab, String name, Path home) throws Exception {
    site = lab.site(name, List.of());
    serve = lab.serve(site, "streams", "", home);
    wire = site.wire();
    admin = site.admin();
    Map<String, Object> properties = site.kafka();
    properties.put("transactional.id", name);
    properties.put("batch.size", 256 * 1024);
    producer = new KafkaProducer<>(properties, new StringSerializer(), new ByteArraySerializer());
    producer.initTransactions();
  }

  MeasuredProcess process() {
    return serve;
  }

  <T extends SpecificRecord> CommittedReader<T> reader(Topic<T> topic) {
    return CommittedReader.of(site, wire, topic);
  }

  /** Writes what {@code events} sends in one transaction, so that it all appears on return. */
  void publish(Runnable events) {
    producer.beginTransaction();
    events.run();
    producer.commitTransaction();
  }

  /** Waits until the topology has committed all that was published. */
  void awaitCommitted() throws Exception {
    InputProgress.awaitCommitted(admin, site.prefix() + "-lag", ends, Duration.ofMillis(25));
  }

  @Override
  public <T extends SpecificRecord> void send(Topic<T> topic, T event) {
    byte[] value = serializer(topic).serialize(wire.name(topic), event);
    var unused =
        producer.send(
            new ProducerRecord<>(wire.name(topic), topic.keyOf(event), value),
            (at, failure) ->
                ends.merge(
                    new TopicPartition(at.topic(), at.partition()), at.offset() + 1, Math::max));
  }

  @SuppressWarnings("unchecked") // A topic fixes its record type.
  private <T extends SpecificRecord> Serializer<T> serializer(Topic<T> topic) {
    return (Serializer<T>) serializers.computeIfAbsent(topic, t -> wire.serde(t).serializer());
  }

  @Override
  public void close() {
    producer.close();
    admin.close();
    serve.close();
  }
}
