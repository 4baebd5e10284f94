package io.fleetwatch.app.notify;

import io.fleetwatch.app.receivers.Message;
import io.fleetwatch.app.silences.Silences;
import io.fleetwatch.schemas.Outages;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.alerts.Alert;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers the news on the alerts topic to one receiver, at least once and in order for each alert.
 * The receiver's consumer group holds its place, and shares the partitions among notifiers.
 */
final class Subscription implements Delivery {
  private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration KAFKA_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);
  private static final int MAX_REFUSALS = 4;

  private final ReceiverHealth line;
  private final Function<Alert, Message> format;
  private final Supplier<Consumer<String, byte[]>> consumers;
  private final String topic;
  private final Deserializer<Alert> deserializer;
  private final Silences silences;
  private final Clock clock;
  private final Instant startedAt;
  private final Map<TopicPartition, Backlog> backlogs = new HashMap<>();
  private final Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();
  private @Nullable Consumer<String, byte[]> consumer;

  /** A receiver without a place in the topic yet takes what came before now as history. */
  Subscription(
      ReceiverHealth line,
      Function<Alert, Message> format,
      Supplier<Consumer<String, byte[]>> consumers,
      Wire wire,
      Silences silences,
      Clock clock) {
    this.silences = silences;
    this.clock = clock;
    this.line = line;
    this.format = format;
    this.consumers = consumers;
    this.topic = wire.name(Topics.ALERTS);
    this.deserializer = wire.serde(Topics.ALERTS).deserializer();
    this.startedAt = clock.instant();
  }

  @Override
  public void step() throws InterruptedException {
    if (consumer == null) {
      consumer = consumers.get();
      consumer.subscribe(List.of(topic), new Assignments(consumer));
    }
    read(consumer);
    backlogs.values().forEach(backlog -> backlog.releaseSilenced(clock.instant()));
    commit(consumer);
    Backlog next =
        backlogs.values().stream()
            .filter(Backlog::isWaiting)
            .min(Comparator.comparing(backlog -> backlog.first().getUpdatedAt()))
            .orElse(null);
    if (next == null) {
      line.forgive();
    } else if (line.busyFor().isZero()) {
      deliver(next);
      commit(consumer);
    }
  }

  @Override
  public void reset() {
    Consumer<String, byte[]> open = consumer;
    consumer = null;
    backlogs.clear();
    committed.clear();
    if (open != null) {
      open.close(CloseOptions.timeout(CLOSE_TIMEOUT));
    }
  }

  /** Polls even while nothing can be sent, which keeps the group from handing the work around. */
  private void read(Consumer<String, byte[]> consumer) {
    boolean waiting = backlogs.values().stream().anyMatch(Backlog::isWaiting);
    backlogs.forEach(
        (partition, backlog) -> {
          if (backlog.isWaiting()) {
            consumer.pause(Set.of(partition));
          } else {
            consumer.resume(Set.of(partition));
          }
        });
    Duration busy = line.busyFor();
    for (ConsumerRecord<String, byte[]> record :
        consumer.poll(waiting && busy.compareTo(POLL) < 0 ? busy : POLL)) {
      Backlog backlog = backlogs.get(new TopicPartition(record.topic(), record.partition()));
      if (backlog != null && record.key() != null) {
        add(backlog, record);
      }
    }
    backlogs.forEach(
        (partition, backlog) -> backlog.readTo(consumer.position(partition, KAFKA_TIMEOUT)));
  }

  private void add(Backlog backlog, ConsumerRecord<String, byte[]> record) {
    Alert alert;
    try {
      alert =
          record.value() == null
              ? null
              : deserializer.deserialize(topic, record.headers(), record.value());
    } catch (RuntimeException e) {
      if (Outages.isOutage(e)) {
        throw e;
      }
      LOG.warn(
          "Skipped a record that is no alert: partition={} offset={}",
          record.partition(),
          record.offset());
      return;
    }
    backlog.add(record.offset(), record.key(), alert);
  }

  private void deliver(Backlog backlog) throws InterruptedException {
    ReceiverReply answer = line.post(format.apply(backlog.first()));
    if (answer.accepted()) {
      backlog.removeFirst();
    } else if (answer.refusesMessage() && backlog.countRefusal() >= MAX_REFUSALS) {
      line.drop(answer);
      backlog.removeFirst();
    }
  }

  private void commit(Consumer<String, byte[]> consumer) {
    Map<TopicPartition, OffsetAndMetadata> moved = new HashMap<>();
    backlogs.forEach((partition, backlog) -> moved.put(partition, backlog.place()));
    moved.entrySet().removeAll(committed.entrySet());
    if (moved.isEmpty()) {
      return;
    }
    try {
      consumer.commitSync(moved, KAFKA_TIMEOUT);
      committed.putAll(moved);
    } catch (RebalanceInProgressException e) {
      LOG.debug("The commit waits for a rebalance: receiver={}", line.receiver());
    }
  }

  private final class Assignments implements ConsumerRebalanceListener {
    private final Consumer<String, byte[]> member;

    Assignments(Consumer<String, byte[]> member) {
      this.member = member;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      if (partitions.isEmpty()) {
        return;
      }
      Map<TopicPartition, OffsetAndMetadata> places =
          member.committed(Set.copyOf(partitions), KAFKA_TIMEOUT);
      for (TopicPartition partition : partitions) {
        OffsetAndMetadata place = places.get(partition);
        backlogs.put(
            partition,
            new Backlog(
                place == null ? Backlog.newcomerAt(endOfHistory(partition)) : place,
                new AlertChanges(line.receiver()::wants, silences)));
      }
      member.seekToBeginning(partitions);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      try {
        commit(member);
      } finally {
        onPartitionsLost(partitions);
      }
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
      backlogs.keySet().removeAll(partitions);
      committed.keySet().removeAll(partitions);
    }

    private long endOfHistory(TopicPartition partition) {
      // The end is asked for first, so that a record written between the two calls is news.
      long end = member.endOffsets(Set.of(partition), KAFKA_TIMEOUT).getOrDefault(partition, 0L);
      OffsetAndTimestamp first =
          member
              .offsetsForTimes(Map.of(partition, startedAt.toEpochMilli()), KAFKA_TIMEOUT)
              .get(partition);
      return first == null ? end : Math.min(end, first.offset());
    }
  }
}
