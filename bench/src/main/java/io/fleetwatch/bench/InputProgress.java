package io.fleetwatch.bench;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** Tells from outside when an application has committed its input. */
final class InputProgress {
  private InputProgress() {}

  static Map<TopicPartition, Long> ends(Admin admin, String topic, int partitions)
      throws Exception {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    for (int i = 0; i < partitions; i++) {
      asked.put(new TopicPartition(topic, i), OffsetSpec.latest());
    }
    Map<TopicPartition, Long> ends = new HashMap<>();
    BenchCluster.await(
        "the leaders of " + topic,
        Duration.ofMillis(20),
        () -> {
          try {
            admin.listOffsets(asked).all().get().forEach((at, end) -> ends.put(at, end.offset()));
            return true;
          } catch (ExecutionException e) {
            if (e.getCause() instanceof RetriableException) {
              return false;
            }
            throw e;
          }
        });
    return ends;
  }

  static void awaitCommitted(
      Admin admin, String group, Map<TopicPartition, Long> ends, Duration every) throws Exception {
    BenchCluster.await(
        group + " to commit its input",
        every,
        () -> {
          Map<TopicPartition, OffsetAndMetadata> committed =
              admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
          return ends.entrySet().stream()
              .allMatch(
                  end -> {
                    OffsetAndMetadata at = committed.get(end.getKey());
                    return (at == null ? 0 : at.offset()) >= end.getValue();
                  });
        });
  }
}
