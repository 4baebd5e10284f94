package io.fleetwatch.app.notify;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.app.config.NotifyConfig;
import io.fleetwatch.app.config.ReceiverConfig;
import io.fleetwatch.app.receivers.Links;
import io.fleetwatch.app.receivers.Message;
import io.fleetwatch.app.receivers.ReceiverType;
import io.fleetwatch.app.silences.Silences;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delivers the alerts topic to every configured receiver. Any number may run at once. */
public final class Notifier implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);
  private static final Duration DRAIN = Duration.ofSeconds(3);

  /** Holds a delivery back until the silences have been read. */
  private record OnceCaughtUp(Follower follower, Delivery delivery) implements Delivery {
    @Override
    public void step() throws InterruptedException {
      if (follower.caughtUp()) {
        delivery.step();
      } else {
        Thread.sleep(100);
      }
    }

    @Override
    public void reset() {
      delivery.reset();
    }
  }

  private final Cluster cluster;
  private final Clock clock;
  private final Follower follower;
  private final Silences silences = new Silences();
  private final List<DeliveryThread> workers = new ArrayList<>();

  public Notifier(
      NotifyConfig config, Cluster cluster, URI publicUrl, Clock clock, MeterRegistry meters) {
    this.cluster = cluster;
    this.clock = clock;
    this.follower = new Follower(cluster, "notify");
    Links links = new Links(publicUrl.toString());
    AlertmanagerPostings board = new AlertmanagerPostings(clock, follower::caughtUp);
    for (ReceiverConfig entry : config.receivers()) {
      Receiver receiver = Receiver.of(entry);
      ReceiverHealth line = new ReceiverHealth(receiver, clock, meters);
      // Alertmanager is kept in step with what fires. Every other receiver is told of each change.
      Delivery delivery =
          receiver.type() == ReceiverType.ALERTMANAGER
              ? new AlertmanagerFeed(line, board, silences, links, clock, AlertmanagerFeed.RESEND)
              : subscription(line, alert -> receiver.message(alert, links, clock.instant()));
      workers.add(new DeliveryThread(receiver, new OnceCaughtUp(follower, delivery), meters));
      LOG.info("Alerts go to a receiver: receiver={} config={}", receiver, entry.place());
    }
    if (config.receivers().stream().anyMatch(r -> r.type() == ReceiverType.ALERTMANAGER)) {
      follower.on(Topics.ALERTS, entry -> board.put(entry.key(), entry.value()));
    }
    if (!workers.isEmpty()) {
      follower.on(Topics.SILENCES, entry -> silences.put(entry.key(), entry.value())).start();
    }
    workers.forEach(DeliveryThread::start);
  }

  @Override
  public void close() {
    workers.forEach(DeliveryThread::stop);
    follower.close();
    long deadline = System.nanoTime() + DRAIN.toNanos();
    try {
      for (DeliveryThread worker : workers) {
        worker.awaitStop(deadline);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Subscription subscription(ReceiverHealth line, Function<Alert, Message> format) {
    String name = "notify-" + line.receiver().name();
    Map<String, Object> group =
        Map.of(
            ConsumerConfig.GROUP_ID_CONFIG,
            cluster.groupId(name),
            // The classic protocol lets a client choose how soon a dead notifier is replaced.
            ConsumerConfig.GROUP_PROTOCOL_CONFIG,
            "classic",
            ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
            10_000,
            ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG,
            1_000);
    return new Subscription(
        line, format, () -> cluster.consumer(name, group), cluster.wire(), silences, clock);
  }
}
