package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.ExchangeRequest;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.tap.TapMetrics.Injected;
import io.fleetwatch.producers.tap.TapSettings.InjectLogprobs;
import io.fleetwatch.schemas.tokens.Sampling;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which requests get logprobs that they did not ask for. Safe for many threads. */
final class Injector {
  private static final Logger LOG = LoggerFactory.getLogger(Injector.class);
  private static final long OFF_SWITCH_POLL_MILLIS = 1_000;
  private static final int REFUSALS_BEFORE_REST = 5;
  private static final Duration REST = Duration.ofMinutes(1);

  /** With one of these, the body must reach the server as it is, or is not sent until it asks. */
  private static final List<String> UNTOUCHABLE =
      List.of(
          "Content-Encoding",
          "Content-MD5",
          "Content-Digest",
          "Digest",
          "Signature",
          "X-Amz-Date",
          "Trailer",
          "Expect");

  private final InjectLogprobs settings;
  private final DeploymentProfile profile;
  private final TapMetrics metrics;
  private final Clock clock;
  private final Semaphore permits;
  private final AtomicInteger refusalsInARow = new AtomicInteger();
  private volatile boolean switchedOff;
  private volatile Instant restUntil = Instant.MIN;

  Injector(InjectLogprobs settings, DeploymentProfile profile, TapMetrics metrics, Clock clock) {
    this.settings = settings;
    this.profile = profile;
    this.metrics = metrics;
    this.clock = clock;
    this.permits = new Semaphore(settings.maxConcurrent());
    readOffSwitch();
    metrics.gauge("injection.enabled", "0 while switched off or resting", () -> isOn() ? 1 : 0);
  }

  void watchOffSwitch(Vertx vertx) {
    vertx.setPeriodic(OFF_SWITCH_POLL_MILLIS, timer -> vertx.executeBlocking(this::readOffSwitch));
  }

  /** Draws before the body is known, so that the requests not drawn never wait for theirs. */
  boolean draws(MultiMap headers) {
    return isOn()
        && ThreadLocalRandom.current().nextDouble() < settings.fraction()
        && UNTOUCHABLE.stream().noneMatch(headers::contains);
  }

  /** Null if the request should go as it came. Otherwise the caller must release the injection. */
  @Nullable Injection inject(String path, ExchangeRequest request, KeptBody body, Lease memory) {
    Injection injection =
        isWorthAsking(request)
            ? Injection.of(this, profile.engine(), path, request, body, memory)
            : null;
    if (injection != null && !permits.tryAcquire()) {
      metrics.count(Injected.AT_CAP);
      return null;
    }
    return injection;
  }

  void accepted() {
    refusalsInARow.set(0);
    metrics.count(Injected.ACCEPTED);
  }

  void refused() {
    metrics.count(Injected.RETRIED_WITHOUT);
  }

  /** A refused request was served once it went as it came. */
  void logprobsWereTheCause() {
    // A server that always refuses would otherwise get every drawn request twice.
    if (refusalsInARow.incrementAndGet() % REFUSALS_BEFORE_REST == 0) {
      restUntil = clock.instant().plus(REST);
      LOG.warn(
          "The upstream keeps refusing requests with logprobs, so injection rests: deployment={} rest={}s",
          profile.name(),
          REST.toSeconds());
    }
  }

  void release() {
    permits.release();
  }

  private boolean isWorthAsking(ExchangeRequest request) {
    Sampling sampling = request.sampling(profile);
    return sampling.getGreedy()
        && sampling.getExcuse() == null
        && !request.asksForLogprobs()
        && !profile.engine().refusesLogprobs(request);
  }

  private boolean isOn() {
    return !switchedOff && clock.instant().isAfter(restUntil);
  }

  private boolean readOffSwitch() {
    boolean off = Files.exists(settings.offSwitch());
    if (off != switchedOff) {
      LOG.info(
          "Injection is switched {}: deployment={} off_switch={}",
          off ? "off" : "on",
          profile.name(),
          settings.offSwitch());
    }
    switchedOff = off;
    return off;
  }
}
