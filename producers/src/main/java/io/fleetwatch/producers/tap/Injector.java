package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.exchanges.ExchangeRequest;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.tap.TapMetrics.Failure;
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
  private static final int SETBACKS_BEFORE_REST = 5;
  private static final int TOO_MANY_REQUESTS = 429;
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
  private final AtomicInteger setbacksInARow = new AtomicInteger();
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
    boolean replays =
        profile.engine().has(Engine.Trait.RETURNS_TOKEN_IDS) && request.needsReplay(profile);
    Injection injection =
        isWorthAsking(request, replays)
            ? Injection.of(this, profile.engine(), path, request, replays, body, memory)
            : null;
    if (injection != null && !permits.tryAcquire()) {
      metrics.count(Injected.AT_CAP);
      return null;
    }
    return injection;
  }

  void accepted() {
    metrics.count(Injected.ACCEPTED);
  }

  /** An injected request was served to its end. */
  void served() {
    setbacksInARow.set(0);
  }

  /** An injected request got this error, and is being sent again as it came. */
  void retrying(int status) {
    metrics.count(Injected.RETRIED_WITHOUT);
    // A struggling server must not get requests twice for long, whoever is to blame.
    if (isServersTrouble(status)) {
      setback();
    }
  }

  /** The request that got {@code status} with logprobs has been answered without them, or lost. */
  void retried(int status, boolean served) {
    if (served ? status != TOO_MANY_REQUESTS : status >= 500) {
      metrics.count(served ? Failure.ONLY_WITH_LOGPROBS : Failure.ALSO_WITHOUT);
    }
    if (served && !isServersTrouble(status)) {
      setback();
    }
  }

  /** An injected request failed too late for a retry, so its client has seen the failure. */
  void failedForGood() {
    metrics.count(Failure.NOT_RETRIED);
    rest("a reply with logprobs broke off or ended in an error");
  }

  void release() {
    permits.release();
  }

  private static boolean isServersTrouble(int status) {
    return status >= 500 || status == TOO_MANY_REQUESTS;
  }

  private void setback() {
    if (setbacksInARow.incrementAndGet() % SETBACKS_BEFORE_REST == 0) {
      rest("the upstream keeps refusing or failing requests with logprobs");
    }
  }

  private void rest(String cause) {
    if (isOn()) {
      LOG.warn(
          "Injection rests: deployment={} rest={}s cause={}",
          profile.name(),
          REST.toSeconds(),
          cause);
    }
    restUntil = clock.instant().plus(REST);
  }

  private boolean isWorthAsking(ExchangeRequest request, boolean replays) {
    Sampling sampling = request.sampling(profile);
    boolean wanted =
        sampling.getGreedy() || (settings.sampled() && sampling.getTemperature() != null);
    return wanted
        && (sampling.getExcuse() == null || replays)
        && !request.asksForLogprobs()
        && !profile.engine().refusesLogprobs(request)
        // With a reasoning parser, vLLM computes the logprobs and then withholds them all.
        && !request.overrides("include_reasoning", true)
        && !sampling.getChosenLists();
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
