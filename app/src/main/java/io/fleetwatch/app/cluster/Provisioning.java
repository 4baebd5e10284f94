package io.fleetwatch.app.cluster;

import io.fleetwatch.schemas.AvroSerde;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts topics and schemas in place. It never changes a topic that exists. */
public final class Provisioning {
  private static final Logger LOG = LoggerFactory.getLogger(Provisioning.class);

  private final Cluster cluster;

  public Provisioning(Cluster cluster) {
    this.cluster = cluster;
  }

  /** The public topics only. */
  public List<String> createMissingTopics() {
    return createMissingTopics(TopicPlan.catalogue(cluster.config()), LOG::warn);
  }

  /** Returns the names of those it created. If one can't be, it creates the rest and throws. */
  public List<String> createMissingTopics(List<PlannedTopic> plan, Consumer<String> warn) {
    try (Admin admin = cluster.admin()) {
      Set<String> existing =
          await(
              admin.listTopics().names(),
              "Can't list topics on " + cluster.endpoints().bootstrapServers());
      TopicCreation creation = TopicCreation.perform(admin, plan, existing);
      // Before any failure, since a later attempt finds these topics in place and has nothing to
      // say.
      creation.warnings().forEach(warn);
      if (!creation.failures().isEmpty()) {
        throw creation.failures().get(0);
      }
      awaitLeaders(admin, creation.inPlace());
      return creation.created();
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
}
