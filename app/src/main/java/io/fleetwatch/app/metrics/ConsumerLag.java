package io.fleetwatch.app.metrics;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.GroupOffsets;
import io.fleetwatch.app.text.Failures;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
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

  private final Cluster cluster;
  private final MultiGauge lag;
  private final Thread thread = new Thread(this::run, "consumer-lag");
  private volatile long answeredNanos = System.nanoTime();

  public ConsumerLag(Cluster cluster, MeterRegistry meters) {
    this.cluster = cluster;
    this.lag =
        MultiGauge.builder("fleetwatch.consumer.lag")
            .baseUnit("records")
            .description(
                "Offsets between what an application has committed and the end of a topic, even if it is dead; a few is normal")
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
        for (String application : GroupOffsets.APPLICATIONS) {
          new GroupOffsets(cluster, admin)
              .behind(application)
              .forEach(
                  (topic, records) ->
                      rows.add(
                          MultiGauge.Row.of(
                              Tags.of("application", application, "topic", topic), records)));
        }
        lag.register(rows, true);
        answeredNanos = System.nanoTime();
        Thread.sleep(INTERVAL.toMillis());
      }
    } finally {
      admin.close(Duration.ofMillis(100));
    }
  }
}
