package io.fleetwatch.app.cluster;

import static java.util.stream.Collectors.toMap;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import java.time.Instant;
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

/** Asks the brokers how much input each Streams application has yet to commit. */
public record GroupOffsets(Cluster cluster, Admin admin) {
  public static final List<String> APPLICATIONS = List.of("audit", "lag");

  private static final List<Topic<?>> FLEET_INPUTS =
      List.of(
          Topics.METRICS,
          Topics.ACTIVITIES,
          Topics.CAPACITY,
          Topics.RUNS,
          Topics.REQUESTS,
          Topics.DEAD_LETTERS);

  /** By topic. It covers the inputs, even before a first commit, and the repartition topics. */
  public Map<String, Long> behind(String application)
      throws ExecutionException, InterruptedException {
    return behind(application, OffsetSpec.latest());
  }

  /** How many records that producers sent before this time are still waiting. */
  public long waitingSince(String application, Instant time)
      throws ExecutionException, InterruptedException {
    Map<String, Long> behind = behind(application, OffsetSpec.forTimestamp(time.toEpochMilli()));
    return Topics.INPUTS.stream()
        .map(cluster.wire()::name)
        .mapToLong(topic -> behind.getOrDefault(topic, 0L))
        .sum();
  }

  private Map<String, Long> behind(String application, OffsetSpec upTo)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetAndMetadata> committed =
        admin
            .listConsumerGroupOffsets(cluster.groupId(application))
            .partitionsToOffsetAndMetadata()
            .get();
    Set<TopicPartition> partitions = new HashSet<>(committed.keySet());
    List<Topic<?>> inputs = application.equals("audit") ? List.of(Topics.TOKENS) : FLEET_INPUTS;
    admin
        .describeTopics(inputs.stream().map(cluster.wire()::name).toList())
        .allTopicNames()
        .get()
        .forEach(
            (name, topic) ->
                topic
                    .partitions()
                    .forEach(p -> partitions.add(new TopicPartition(name, p.partition()))));
    Map<TopicPartition, Long> starts = offsets(partitions, OffsetSpec.earliest());
    // The ends are asked for first, so that what arrives meanwhile is not taken to be old.
    Map<TopicPartition, Long> ends = offsets(partitions, OffsetSpec.latest());
    if (!(upTo instanceof OffsetSpec.LatestSpec)) {
      offsets(partitions, upTo)
          .forEach(
              (partition, offset) ->
                  ends.computeIfPresent(
                      partition, (p, end) -> offset < 0 ? end : Math.min(end, offset)));
    }
    Map<String, Long> behind = new HashMap<>();
    ends.forEach(
        (partition, end) -> {
          OffsetAndMetadata done = committed.get(partition);
          long next =
              Math.max(done == null ? 0 : done.offset(), starts.getOrDefault(partition, 0L));
          behind.merge(partition.topic(), Math.max(0, end - next), Long::sum);
        });
    return behind;
  }

  private Map<TopicPartition, Long> offsets(Set<TopicPartition> partitions, OffsetSpec which)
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
