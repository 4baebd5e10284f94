package io.fleetwatch.producers.exchanges;

import static io.fleetwatch.producers.exchanges.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.schemas.Topic;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.Test;

class ExchangePublisherTest {
  private final CompletableFuture<Void> kafkaIsBack = new CompletableFuture<>();

  private final ExchangePublisher publisher =
      new ExchangePublisher(
          DeploymentProfile.of("chat", Engine.VLLM),
          new EventSink() {
            @Override
            public <T extends SpecificRecord> CompletableFuture<Void> send(
                Topic<T> topic, T event) {
              return CompletableFuture.completedFuture(kafkaIsBack.join());
            }
          },
          () -> {},
          InstantSource.system());

  @Test
  void aStalledKafkaFillsTheQueueButBlocksNoCaller() {
    ServedExchange large = ServedExchange.of(json("{}"), new byte[40 << 20]);

    try (publisher) {
      CompletableFuture<Void> queued = publisher.publish(large);

      assertThatThrownBy(publisher.publish(large)::join)
          .hasCauseInstanceOf(RejectedExecutionException.class);
      assertThat(queued).isNotDone();
      kafkaIsBack.complete(null);
      queued.join();
    }
  }

  @Test
  void failuresReachTheFutureNotTheCaller() {
    kafkaIsBack.complete(null);
    CompletableFuture<Void> request = publisher.publish(ServedExchange.of(json("hi"), json("{}")));
    CompletableFuture<Void> response = publisher.publish(ServedExchange.of(json("{}"), json("hi")));
    publisher.close();
    CompletableFuture<Void> late = publisher.publish(ServedExchange.of(json("{}"), json("{}")));

    assertThatThrownBy(request::join).hasCauseInstanceOf(UnreadableException.class);
    assertThatThrownBy(response::join).hasCauseInstanceOf(UnreadableException.class);
    assertThatThrownBy(late::join).hasMessageContaining("closed");
  }
}
