package io.fleetwatch.bench;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Times a round inside a worker. The first quarter of the records is left out, since a new
 * application spends it on connections, metadata and its first transaction. That quarter is paced,
 * so that it lasts until every output topic has had its first write. The class is static because
 * Kafka and Flink make their own instances of what they are given.
 */
public final class Stopwatch implements ConsumerInterceptor<byte[], byte[]> {
  /**
   * The timed part of a round.
   *
   * @param cpuSeconds the processor time of the whole process
   * @param share the share of the topic's records that it covers
   */
  record Lap(double seconds, double cpuSeconds, double share) {}

  private static final Duration LEAD_IN = Duration.ofMillis(1500);

  private static String input = "";
  private static long firstRead;
  private static long total;
  private static long left;
  private static Lap started = new Lap(0, 0, 0);
  private static Lap readAll = started;

  static synchronized void reset(String topic, long records) {
    input = topic;
    total = records;
    left = records;
    started = new Lap(0, 0, 0);
  }

  /** Notes records that are about to be processed. */
  static void count(int records) {
    long early = note(records);
    if (early > Duration.ofMillis(1).toNanos()) {
      LockSupport.parkNanos(early);
    }
  }

  /** Gives the nanoseconds by which the lead-in is ahead of its pace. */
  private static synchronized long note(int records) {
    if (left == total) {
      firstRead = System.nanoTime();
    }
    if (started.share == 0 && left > 0 && left <= total - total / 4) {
      started = now((double) left / total);
    }
    left -= records;
    if (left == 0) {
      readAll = elapsed();
    }
    if (started.share > 0 || left <= 0) {
      return 0;
    }
    return firstRead + LEAD_IN.toNanos() * 4 * (total - left) / total - System.nanoTime();
  }

  static synchronized boolean hasReadAll() {
    return left <= 0;
  }

  static synchronized Lap whenAllWasRead() {
    return readAll;
  }

  static synchronized Lap elapsed() {
    Lap now = now(0);
    return new Lap(
        now.seconds - started.seconds, now.cpuSeconds - started.cpuSeconds, started.share);
  }

  private static synchronized String input() {
    return input;
  }

  private static Lap now(double share) {
    Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    return new Lap(System.nanoTime() / 1e9, cpu.toNanos() / 1e9, share);
  }

  @Override
  public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
    for (TopicPartition partition : records.partitions()) {
      if (partition.topic().equals(input())) {
        count(records.records(partition).size());
      }
    }
    return records;
  }

  @Override
  public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

  @Override
  public void configure(Map<String, ?> properties) {}

  @Override
  public void close() {}
}
