package io.fleetwatch.app.cluster;

import io.fleetwatch.schemas.AvroSerde;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Puts the catalogue's topics and schemas in place. It never changes a topic that exists. */
public final class Provisioning {
  private final Cluster cluster;

  public Provisioning(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Returns the names of the topics that it created. */
  public List<String> createMissingTopics() {
    try (Admin admin = cluster.admin()) {
      Set<String> existing =
          await(
              admin.listTopics().names(),
              "Can't list topics on " + cluster.endpoints().bootstrapServers());
      List<NewTopic> missing =
          Topics.ALL.stream()
              .map(this::newTopic)
              .filter(topic -> !existing.contains(topic.name()))
              .toList();
      List<String> created = new ArrayList<>();
      admin
          .createTopics(missing)
          .values()
          .forEach(
              (name, result) -> {
                try {
                  await(result, "Can't create the topic " + name);
                  created.add(name);
                } catch (KafkaException e) {
                  // Another instance may be starting at the same moment.
                  if (!(e.getCause() instanceof TopicExistsException)) {
                    throw e;
                  }
                }
              });
      awaitLeaders(admin, missing);
      return created.stream().sorted().toList();
    }
  }

  public void registerSchemas() {
    Topics.ALL.forEach(topic -> cluster.registry().register(subject(topic), topic.schema()));
  }

  /** Learns our schemas' ids, so that no transaction waits for the registry on their account. */
  public void preloadSchemas() {
    if (cluster.config().serde().isEmpty()) {
      Topics.ALL.forEach(topic -> cluster.registry().idOf(subject(topic), topic.schema()));
    }
  }

  public String subject(Topic<?> topic) {
    return AvroSerde.subject(cluster.wire().name(topic));
  }

  /**
   * An admin call's result. A failure is thrown as the cause of one that says what was being done.
   */
  public static <T> T await(KafkaFuture<T> result, String otherwise) {
    try {
      return result.get();
    } catch (ExecutionException e) {
      throw new KafkaException(otherwise, e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  /**
   * A producer whose first batch is refused for want of a leader, while its next is accepted, can
   * never deliver the first.
   */
  private static void awaitLeaders(Admin admin, List<NewTopic> topics) {
    Map<TopicPartition, OffsetSpec> partitions = new HashMap<>();
    topics.forEach(
        topic ->
            IntStream.range(0, topic.numPartitions())
                .forEach(
                    p -> partitions.put(new TopicPartition(topic.name(), p), OffsetSpec.latest())));
    for (int attempt = 1; !partitions.isEmpty(); attempt++) {
      try {
        await(admin.listOffsets(partitions).all(), "The new topics have no leaders yet");
        return;
      } catch (KafkaException e) {
        // Brokers hear of a topic a moment after the controller has created it.
        if (!(e.getCause() instanceof UnknownTopicOrPartitionException) || attempt == 200) {
          throw e;
        }
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    }
  }

  private NewTopic newTopic(Topic<?> topic) {
    return new NewTopic(
            cluster.wire().name(topic),
            Optional.of(cluster.config().partitions(topic)),
            cluster.config().replicationFactor().map(Integer::shortValue))
        .configs(topic.settings());
  }
}
