package io.fleetwatch.app.cluster;

import io.fleetwatch.app.text.Failures;
import io.fleetwatch.schemas.Outages;
import io.fleetwatch.schemas.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands the committed records of whole topics to handlers, each record once and in its partition's
 * order. It joins no group, so every instance sees everything. Name the topics with {@link #on},
 * then either {@link #start} it or read on the calling thread.
 */
public final class Follower implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration RETRY = Duration.ofSeconds(1);
  private static final Duration CONTACT = Duration.ofSeconds(5);
  private static final Duration STALL = Duration.ofSeconds(60);

  private record Subscription<T extends SpecificRecord>(
      Topic<T> topic,
      Deserializer<T> deserializer,
      Instant since,
      java.util.function.Consumer<CommittedRecord<T>> handler) {}

  private final Cluster cluster;
  private final String name;
  private final Map<String, Subscription<?>> subscriptions = new HashMap<>();
  private final Map<TopicPartition, Long> next = new HashMap<>();
  private final Set<String> skipped = ConcurrentHashMap.newKeySet();
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile @Nullable Consumer<String, byte[]> reading;
  private volatile @Nullable Thread thread;
  private volatile boolean caughtUp;
  private volatile long lastContact = System.nanoTime();

  public Follower(Cluster cluster, String name) {
    this.cluster = cluster;
    this.name = name;
  }

  public <T extends SpecificRecord> Follower on(
      Topic<T> topic, java.util.function.Consumer<CommittedRecord<T>> handler) {
    return on(topic, Instant.EPOCH, handler);
  }

  /** Skips what the broker received before {@code since}. */
  public <T extends SpecificRecord> Follower on(
      Topic<T> topic, Instant since, java.util.function.Consumer<CommittedRecord<T>> handler) {
    subscriptions.put(
        cluster.wire().name(topic),
        new Subscription<>(topic, cluster.wire().serde(topic).deserializer(), since, handler));
    return this;
  }

  /**
   * Follows on a thread of its own until closed, waiting out any trouble with Kafka or the
   * registry.
   */
  public Follower start() {
    Thread started = new Thread(this::follow, "follow-" + name);
    started.setDaemon(true);
    thread = started;
    started.start();
    return this;
  }

  /** Whether everything that was committed when it began has been handled. */
  public boolean caughtUp() {
    return caughtUp;
  }

  /** Whether the topic holds records from before the {@code since} that it is followed from. */
  public boolean skipped(Topic<?> topic) {
    return skipped.contains(cluster.wire().name(topic));
  }

  /**
   * How long ago Kafka last answered. It is asked every few seconds, even when topics are quiet.
   */
  public Duration silence() {
    return Duration.ofNanos(System.nanoTime() - lastContact);
  }

  /** Reads on from where it stopped to what is committed now. Trouble is thrown. */
  public void readToEnd() {
    read(false);
  }

  /** Reads until closed. Trouble is thrown. */
  public void readUntilClosed() {
    read(true);
  }

  @Override
  public void close() {
    closed.countDown();
    Consumer<String, byte[]> consumer = reading;
    if (consumer != null) {
      consumer.wakeup();
    }
    Thread own = thread;
    if (own != null && !own.equals(Thread.currentThread())) {
      try {
        own.join(STALL.toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void follow() {
    try {
      do {
        try {
          readUntilClosed();
        } catch (RuntimeException e) {
          LOG.warn(
              "Following stopped and will resume: follower={} cause={}",
              name,
              Failures.describe(e));
        }
      } while (!closed.await(RETRY.toMillis(), TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void read(boolean beyondEnd) {
    try (Consumer<String, byte[]> consumer = cluster.consumer(name, Map.of())) {
      reading = consumer;
      if (isOpen()) {
        catchUp(consumer);
      }
      while (isOpen() && beyondEnd) {
        consumer.poll(POLL).forEach(this::handle);
        if (silence().compareTo(CONTACT) > 0) {
          // A poll returns nothing both when the topics are quiet and when Kafka is away.
          consumer.endOffsets(consumer.assignment());
          lastContact = System.nanoTime();
        }
      }
    } catch (WakeupException | InterruptException expected) {
      // Closed while waiting for the broker.
    } finally {
      reading = null;
    }
  }

  private void catchUp(Consumer<String, byte[]> consumer) {
    Map<TopicPartition, Long> ends = new HashMap<>(assign(consumer));
    long lastProgress = System.nanoTime();
    while (isOpen() && !ends.isEmpty()) {
      var records = consumer.poll(POLL);
      records.forEach(this::handle);
      if (ends.entrySet().removeIf(end -> consumer.position(end.getKey()) >= end.getValue())
          || !records.isEmpty()) {
        lastProgress = System.nanoTime();
      } else if (System.nanoTime() - lastProgress > STALL.toNanos()) {
        throw new KafkaException(
            "Kafka sent nothing for " + STALL.toSeconds() + " s from " + ends.keySet());
      }
    }
    caughtUp = caughtUp || ends.isEmpty();
  }

  /** Returns the partitions' ends. */
  private Map<TopicPartition, Long> assign(Consumer<String, byte[]> consumer) {
    Map<TopicPartition, Long> since = new HashMap<>();
    subscriptions.forEach(
        (topic, subscription) -> {
          List<PartitionInfo> partitions = consumer.partitionsFor(topic);
          if (partitions.isEmpty()) {
            throw new KafkaException(
                "The topic " + topic + " does not exist. `serve` or `setup` creates it.");
          }
          partitions.forEach(
              p ->
                  since.put(
                      new TopicPartition(topic, p.partition()),
                      Math.max(0, subscription.since().toEpochMilli())));
        });
    consumer.assign(since.keySet());
    Map<TopicPartition, Long> ends = consumer.endOffsets(since.keySet());
    var starts = consumer.offsetsForTimes(since);
    since.replaceAll((partition, time) -> 0L);
    var firsts = consumer.offsetsForTimes(since);
    ends.forEach(
        (partition, end) -> {
          var start = starts.get(partition);
          var first = firsts.get(partition);
          long offset = start == null ? end : start.offset();
          if (first != null && first.offset() < offset) {
            skipped.add(partition.topic());
          }
          // Pinned now, so that a resumed read neither repeats nor misses a record.
          consumer.seek(partition, next.computeIfAbsent(partition, unused -> offset));
        });
    return ends;
  }

  private void handle(ConsumerRecord<String, byte[]> record) {
    if (isOpen()) {
      deliver(Objects.requireNonNull(subscriptions.get(record.topic())), record);
      next.put(new TopicPartition(record.topic(), record.partition()), record.offset() + 1);
      lastContact = System.nanoTime();
    }
  }

  private <T extends SpecificRecord> void deliver(
      Subscription<T> subscription, ConsumerRecord<String, byte[]> record) {
    T value;
    try {
      value =
          record.value() == null
              ? null
              : subscription
                  .topic()
                  .type()
                  .cast(
                      subscription
                          .deserializer()
                          .deserialize(record.topic(), record.headers(), record.value()));
    } catch (RuntimeException e) {
      if (Outages.isOutage(e)) {
        throw e;
      }
      LOG.warn(
          "Skipped an unreadable record: topic={} partition={} offset={} cause={}",
          record.topic(),
          record.partition(),
          record.offset(),
          e.getMessage());
      return;
    }
    subscription
        .handler()
        .accept(
            new CommittedRecord<>(
                Objects.requireNonNullElse(record.key(), ""),
                value,
                Instant.ofEpochMilli(record.timestamp()),
                record.partition(),
                record.offset()));
  }

  private boolean isOpen() {
    return closed.getCount() > 0;
  }
}
