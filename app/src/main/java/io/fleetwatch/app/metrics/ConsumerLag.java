package io.fleetwatch.app.metrics;

import static java.util.stream.Collectors.toMap;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far each Streams application is behind. It asks the brokers, since a consumer's own figure
 * stands still or vanishes just when the consumer does.
 */
public final class ConsumerLag implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ConsumerLag.class);
  private static final Duration INTERVAL = Duration.ofSeconds(15);
  private static final Duration RETRY = Duration.ofSeconds(2);
  private static final Map<String, List<Topic<?>>> INPUTS =
      Map.of(
          "audit", List.of(Topics.TOKENS),
          "lag",
              List.of(
                  Topics.METRICS,
                  Topics.ACTIVITIES,
                  Topics.CAPACITY,
                  Topics.RUNS,
                  Topics.REQUESTS,
                  Topics.DEAD_LETTERS));

  private final Cluster cluster;
  private final MultiGauge lag;
  private final Thread thread = new Thread(this::run, "consumer-lag");
  private volatile long answeredNanos = System.nanoTime();

  public ConsumerLag(Cluster cluster, MeterRegistry meters) {
    this.cluster = cluster;
    this.lag =
        MultiGauge.builder("fleetwatch.consumer.lag")
            .baseUnit("records")
            .description("Offsets between what an application has committed and the end of a topic")
            .register(meters);
    Gauge.builder("fleetwatch.kafka.silence", () -> (System.nanoTime() - answeredNanos) / 1e9)
        .baseUnit("seconds")
        .description(
            "How long ago Kafka last gave this instance the offsets, which it asks for every 15 s")
        .register(meters);
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    thread.interrupt();
    try {
      thread.join(INTERVAL.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    try {
      // The first try often comes before the topics exist, so only a lasting failure is logged.
      for (int failures = 1; true; failures++) {
        try {
          watch();
        } catch (ExecutionException | RuntimeException e) {
          lag.register(List.of(), true);
          if (System.nanoTime() - answeredNanos > 4 * INTERVAL.toNanos()
              && Integer.bitCount(failures) == 1) {
            LOG.warn("Consumer lag is unknown: cause={}", Failures.describe(e));
          }
        }
        Thread.sleep(RETRY.toMillis());
      }
    } catch (InterruptedException expected) {
      // Closed.
    }
  }

  private void watch() throws ExecutionException, InterruptedException {
    Admin admin = cluster.admin();
    try {
      while (true) {
        List<MultiGauge.Row<?>> rows = new ArrayList<>();
        for (Map.Entry<String, List<Topic<?>>> application : INPUTS.entrySet()) {
          behind(admin, application.getKey(), application.getValue())
              .forEach(
                  (topic, records) ->
                      rows.add(
                          MultiGauge.Row.of(
                              Tags.of("application", application.getKey(), "topic", topic),
                              records)));
        }
        lag.register(rows, true);
        answeredNanos = System.nanoTime();
        Thread.sleep(INTERVAL.toMillis());
      }
    } finally {
      admin.close(Duration.ofMillis(100));
    }
  }

  /** Covers its inputs, even before its first commit, and its repartition topic. */
  private Map<String, Long> behind(Admin admin, String application, List<Topic<?>> inputs)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetAndMetadata> committed =
        admin
            .listConsumerGroupOffsets(cluster.groupId(application))
            .partitionsToOffsetAndMetadata()
            .get();
    Set<TopicPartition> partitions = new HashSet<>(committed.keySet());
    admin
        .describeTopics(inputs.stream().map(cluster.wire()::name).toList())
        .allTopicNames()
        .get()
        .forEach(
            (name, topic) ->
                topic
                    .partitions()
                    .forEach(p -> partitions.add(new TopicPartition(name, p.partition()))));
    Map<TopicPartition, Long> starts = offsets(admin, partitions, OffsetSpec.earliest());
    Map<String, Long> behind = new HashMap<>();
    offsets(admin, partitions, OffsetSpec.latest())
        .forEach(
            (partition, end) -> {
              OffsetAndMetadata done = committed.get(partition);
              long next =
                  Math.max(done == null ? 0 : done.offset(), starts.getOrDefault(partition, 0L));
              behind.merge(partition.topic(), Math.max(0, end - next), Long::sum);
            });
    return behind;
  }

  private static Map<TopicPartition, Long> offsets(
      Admin admin, Set<TopicPartition> partitions, OffsetSpec which)
      throws ExecutionException, InterruptedException {
    return admin
        .listOffsets(
            partitions.stream().collect(toMap(p -> p, p -> which)),
            new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
        .all()
        .get()
        .entrySet()
        .stream()
        .collect(toMap(Map.Entry::getKey, e -> e.getValue().offset()));
  }
}
