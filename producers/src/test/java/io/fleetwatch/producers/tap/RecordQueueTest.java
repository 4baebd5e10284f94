package io.fleetwatch.producers.tap;

import static io.fleetwatch.producers.tap.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.memory.MemoryBudget;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.Test;

class RecordQueueTest {
  private static final int CAPACITY = 10_000;

  private final MeterRegistry meters = new SimpleMeterRegistry();

  /** Each send blocks until this completes, and then has the outcome that it holds. */
  private final CompletableFuture<CompletableFuture<Void>> kafka = new CompletableFuture<>();

  private final EventSink sink =
      new EventSink() {
        @Override
        public <T extends SpecificRecord> CompletableFuture<Void> send(Topic<T> topic, T event) {
          return kafka.join();
        }
      };

  @Test
  void aBlockedSinkCostsRecordsButNeitherTimeNorMemory() {
    try (RecordQueue outbox =
        new RecordQueue(
            sink, new MemoryBudget(CAPACITY), new TapMetrics(meters, "chat"), () -> {})) {
      for (int i = 0; i < 1_000; i++) {
        outbox.offer(twoTokens());
      }

      assertThat(meters.get("fleetwatch.tap.queued.bytes").gauge().value()).isBetween(1.0, 1e4);
      assertThat(dropped("queue_full")).isGreaterThan(1_900);
      kafka.complete(CompletableFuture.completedFuture(null));
    }

    double published = meters.get("fleetwatch.tap.published.tokens").counter().count();
    assertThat(published + dropped("queue_full")).isEqualTo(2_000);
  }

  @Test
  void countsWhatKafkaNeverAcknowledges() {
    kafka.complete(CompletableFuture.failedFuture(new IllegalStateException("no broker")));
    try (RecordQueue outbox =
        new RecordQueue(
            sink, new MemoryBudget(CAPACITY), new TapMetrics(meters, "chat"), () -> {})) {
      outbox.offer(twoTokens());

      eventually(() -> dropped("publish_failed") == 2);
    }
  }

  private double dropped(String reason) {
    return meters.get("fleetwatch.tap.dropped.tokens").tag("reason", reason).counter().count();
  }

  private static TokenBatch twoTokens() {
    TokenColumns.Packer packer = new TokenColumns.Packer();
    packer.add(-1, -1);
    packer.add(-1, -1);
    TokenBatch batch = new TokenBatch();
    batch.setTexts(List.of());
    packer.packInto(batch);
    return batch;
  }
}
