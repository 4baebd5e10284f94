package io.fleetwatch.producers.fleets;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.failures.FailureReason;
import io.fleetwatch.schemas.Topic;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;

/** Publishes reports so that a completeness mark never overtakes what it vouches for. */
public record ReportPublisher(EventSink sink) {
  private static final Duration PATIENCE = Duration.ofSeconds(40);

  /**
   * Publishes items in reports of bounded size, each once the one before is acknowledged. There is
   * always at least one, for the sake of its mark.
   *
   * @param report makes a report of some items, given whether they are the last
   * @param acknowledged told of each report that Kafka has taken
   */
  public <I, T extends SpecificRecord> void publish(
      Topic<T> topic,
      List<I> items,
      int perReport,
      BiFunction<List<I>, Boolean, T> report,
      Consumer<T> acknowledged) {
    int from = 0;
    do {
      int to = Math.min(items.size(), from + perReport);
      T event = report.apply(List.copyOf(items.subList(from, to)), to == items.size());
      publish(topic, event);
      acknowledged.accept(event);
      from = to;
    } while (from < items.size());
  }

  /** Publishes one report, and returns once Kafka has it. */
  public <T extends SpecificRecord> void publish(Topic<T> topic, T report) {
    await(sink.send(topic, report), PATIENCE);
  }

  static void await(CompletableFuture<Void> acknowledgement, Duration patience) {
    try {
      acknowledgement.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw new PollException(FailureReason.KAFKA, "Could not publish: " + e.getCause(), e);
    } catch (TimeoutException e) {
      throw new PollException(FailureReason.KAFKA, "Kafka has not acknowledged a report yet", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new PollException(FailureReason.KAFKA, "Stopped while publishing", e);
    }
  }
}
