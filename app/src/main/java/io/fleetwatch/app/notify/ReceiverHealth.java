package io.fleetwatch.app.notify;

import io.fleetwatch.app.receivers.Message;
import io.fleetwatch.schemas.Backoff;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The line to one receiver: posts, keeps the score, and knows when it may be used again. */
final class ReceiverHealth {
  private static final Logger LOG = LoggerFactory.getLogger(ReceiverHealth.class);

  private static final Duration AFTER_DROP = Duration.ofSeconds(1);

  private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(30));

  /** One mistaken header must not silence a receiver for the day. */
  private static final Duration LONGEST_ASKED = Duration.ofMinutes(15);

  private final Receiver receiver;
  private final Clock clock;
  private final Courier courier;
  private final Counter delivered;
  private final Counter failed;
  private final Counter dropped;
  private int failures;
  private long freeAtNanos = System.nanoTime();
  private volatile @Nullable Instant failingSince;

  ReceiverHealth(Receiver receiver, Clock clock, MeterRegistry meters) {
    this.receiver = receiver;
    this.clock = clock;
    this.courier = new Courier(receiver, clock);
    Tags tags = Tags.of("receiver", receiver.name(), "type", receiver.type().word());
    this.delivered = counter(meters, tags, "delivered");
    this.failed = counter(meters, tags, "failed");
    this.dropped = counter(meters, tags, "dropped");
    Gauge.builder("fleetwatch.receiver.failing", this::failingSeconds)
        .description(
            "How long every attempt to notify the receiver has failed; 0 when none is failing")
        .baseUnit("seconds")
        .tags(tags)
        .register(meters);
  }

  Receiver receiver() {
    return receiver;
  }

  /** How long until the next post; zero if it may go now. */
  Duration busyFor() {
    return Duration.ofNanos(Math.max(0, freeAtNanos - System.nanoTime()));
  }

  ReceiverReply post(Message message) throws InterruptedException {
    ReceiverReply answer = courier.post(message);
    if (answer.accepted()) {
      delivered.increment();
      if (failures > 0) {
        LOG.info("A receiver takes alerts again: receiver={} failures={}", receiver, failures);
      }
      forgive();
      rest(receiver.type().format().pace());
      return answer;
    }
    failed.increment();
    if (++failures == 1) {
      failingSince = clock.instant();
    }
    if (Integer.bitCount(failures) == 1) {
      LOG.warn(
          "A receiver did not take an alert, which will be tried again: receiver={} answer=\"{}\" failures={}",
          receiver,
          answer.brief(),
          failures);
    }
    rest(pauseAfter(failures, answer.retryAfter()));
    return answer;
  }

  /** Records that a message was given up. */
  void drop(ReceiverReply last) {
    dropped.increment();
    forgive();
    rest(AFTER_DROP);
    LOG.error(
        "A receiver keeps refusing one message, which is dropped so that later ones get through: receiver={} answer=\"{}\"",
        receiver,
        last.brief());
  }

  /** For when nothing waits any more, as after another instance took over the message. */
  void forgive() {
    failures = 0;
    failingSince = null;
  }

  /** {@code asked} is the receiver's Retry-After, or zero. */
  static Duration pauseAfter(int failures, Duration asked) {
    return Duration.ofMillis(
        Math.max(
            BACKOFF.after(failures).toMillis(),
            Math.min(asked.toMillis(), LONGEST_ASKED.toMillis())));
  }

  private void rest(Duration pause) {
    freeAtNanos = System.nanoTime() + pause.toNanos();
  }

  private double failingSeconds() {
    Instant since = failingSince;
    return since == null ? 0 : Duration.between(since, clock.instant()).toMillis() / 1000.0;
  }

  private static Counter counter(MeterRegistry meters, Tags tags, String outcome) {
    return Counter.builder("fleetwatch.notifications")
        .description("Requests to receivers that were delivered or failed, and messages given up")
        .tags(tags.and("outcome", outcome))
        .register(meters);
  }
}
