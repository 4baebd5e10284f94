package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.exchanges.HeapSize;
import io.fleetwatch.producers.memory.MemoryBudget;
import io.fleetwatch.producers.tap.TapMetrics.Dropped;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The queue between the event loops, which must never wait, and the sink, which may. It is bounded
 * in bytes, and a record that doesn't fit is dropped and counted.
 */
final class RecordQueue implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RecordQueue.class);
  private static final Duration DRAIN = Duration.ofSeconds(3);

  private record Entry(TokenBatch batch, int tokens, long bytes) {}

  private final BlockingQueue<Entry> queue = new LinkedBlockingQueue<>();
  private final MemoryBudget room;
  private final EventSink sink;
  private final TapMetrics metrics;
  private final Runnable onDrop;
  private final Thread publisher = new Thread(this::publish, "fleetwatch-tap-outbox");
  private final Occasionally warning = new Occasionally();
  private volatile boolean closing;

  RecordQueue(EventSink sink, MemoryBudget room, TapMetrics metrics, Runnable onDrop) {
    this.sink = sink;
    this.room = room;
    this.metrics = metrics;
    this.onDrop = onDrop;
    metrics.gauge("queued.bytes", "Records waiting for Kafka", room::used);
    publisher.setDaemon(true);
    publisher.start();
  }

  void offer(TokenBatch batch) {
    int tokens = batch.getLists().remaining() + batch.getUnreported();
    Entry entry = new Entry(batch, tokens, HeapSize.of(batch));
    if (room.tryTake(entry.bytes())) {
      queue.add(entry);
    } else {
      drop(Dropped.QUEUE_FULL, tokens);
    }
  }

  /** Hands the sink what it takes within a few seconds. */
  @Override
  public void close() {
    closing = true;
    try {
      publisher.join(DRAIN.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    for (Entry entry = queue.poll(); entry != null; entry = queue.poll()) {
      room.giveBack(entry.bytes());
      drop(Dropped.SHUTDOWN, entry.tokens());
    }
    publisher.interrupt();
  }

  private void publish() {
    try {
      while (!closing || !queue.isEmpty()) {
        Entry entry = queue.poll(100, TimeUnit.MILLISECONDS);
        if (entry != null) {
          room.giveBack(entry.bytes());
          send(entry.batch(), entry.tokens());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void send(TokenBatch batch, int tokens) {
    var unused =
        sink.send(Topics.TOKENS, batch)
            .whenComplete(
                (acknowledged, failure) -> {
                  if (failure == null) {
                    metrics.published(tokens);
                  } else {
                    drop(Dropped.PUBLISH_FAILED, tokens);
                    if (warning.isDue()) {
                      LOG.warn(
                          "The tap is dropping records, and still serving: cause={}",
                          failure.toString());
                    }
                  }
                });
  }

  private void drop(Dropped reason, int tokens) {
    metrics.dropped(reason, tokens);
    onDrop.run();
  }
}
