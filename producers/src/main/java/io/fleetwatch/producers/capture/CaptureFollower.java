package io.fleetwatch.producers.capture;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.ExchangeFile;
import io.fleetwatch.producers.exchanges.UnreadableException;
import io.fleetwatch.producers.memory.HeapShares;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes each of one deployment's capture files. Instances deliver their files late and out of
 * order, so a "last key" would skip some: recent hours are listed again, and keys are remembered.
 */
public final class CaptureFollower {
  private static final Logger LOG = LoggerFactory.getLogger(CaptureFollower.class);

  /**
   * The audit knows an exchange again for 24 hours. Another instance may have published what is
   * older than that, and listings start on the hour.
   */
  public static final Duration FURTHEST_BACK = Duration.ofHours(22);

  private static final int MOST_IN_FLIGHT = 1024;

  private final CaptureFiles files;
  private final Duration lateness;
  private final DeploymentProfile profile;
  private final EventSink sink;
  private final Clock clock;
  private final Bookmark bookmark;
  private final Counter filesRead;
  private final Counter rejectedLines;
  private final Counter failures;
  private volatile Instant succeeded;
  private volatile boolean stopping;
  private boolean failing;

  /**
   * Makes no call yet.
   *
   * @param lateness how long after its folder's hour a file may still arrive
   */
  public CaptureFollower(
      CaptureFiles files,
      Duration lateness,
      DeploymentProfile profile,
      Path bookmarkFile,
      EventSink sink,
      Clock clock,
      MeterRegistry meters) {
    this.files = files;
    this.lateness = lateness;
    this.profile = profile;
    this.sink = sink;
    this.clock = clock;
    this.succeeded = clock.instant();
    this.bookmark = new Bookmark(bookmarkFile, files.location(), succeeded);
    this.filesRead = counter("files", "Capture files published", profile, meters);
    this.rejectedLines = counter("rejected.lines", "Lines that held no exchange", profile, meters);
    this.failures = counter("failures", "Listings and files that failed", profile, meters);
    Gauge.builder("fleetwatch.capture.staleness", this, CaptureFollower::stalenessSeconds)
        .description(
            "Time since every capture file was last found published; low when no files arrive")
        .baseUnit("seconds")
        .tag("deployment", profile.name())
        .register(meters);
    if (bookmark.listedAt().isBefore(succeeded.minus(FURTHEST_BACK))) {
      LOG.warn(
          "Capture files older than {} hours are skipped; `import` can read them: deployment={} followed_until={}",
          FURTHEST_BACK.toHours(),
          profile.name(),
          bookmark.listedAt());
    }
  }

  /** Publishes the files that are new. Whatever fails is counted, and tried by the next call. */
  public synchronized void poll() {
    Instant began = clock.instant();
    try {
      try {
        if (publishNew(began)) {
          bookmark.advanceTo(began);
          succeeded = clock.instant();
          failing = false;
        }
      } finally {
        bookmark.save();
      }
    } catch (RuntimeException e) {
      failed(e);
    }
  }

  /** Makes a poll under way return after the file in hand. */
  public void stop() {
    stopping = true;
  }

  /** Whether nothing is left. One bad file does not hold up the rest. */
  private boolean publishNew(Instant now) {
    Instant resume = bookmark.listedAt().isBefore(now) ? bookmark.listedAt() : now;
    Instant wanted = resume.minus(lateness);
    Instant from = wanted.isBefore(now.minus(FURTHEST_BACK)) ? now.minus(FURTHEST_BACK) : wanted;
    Set<String> listed = new LinkedHashSet<>();
    files.variants().forEach(variant -> listed.addAll(files.since(variant, from)));
    bookmark.keepOnly(listed);
    boolean all = true;
    for (String key : listed) {
      if (stopping) {
        return false;
      }
      if (!bookmark.has(key)) {
        try (Lease memory = HeapShares.UPLOADS.lease()) {
          publish(key, now, memory);
          bookmark.add(key);
        } catch (CompletionException kafka) {
          throw kafka;
        } catch (IOException | RuntimeException e) {
          failed(e);
          all = false;
        }
      }
    }
    return all;
  }

  private void publish(String key, Instant now, Lease memory) throws IOException {
    Optional<ExchangeFile> opened = files.open(key, memory);
    if (opened.isEmpty()) {
      return;
    }
    Deque<CompletableFuture<Void>> inFlight = new ArrayDeque<>();
    long rejected = 0;
    try (ExchangeFile file = opened.get()) {
      for (ExchangeFile.Item item; (item = file.next()) != null; ) {
        Optional<String> refusal = publish(item, now, inFlight);
        if (refusal.isPresent() && rejected++ == 0) {
          LOG.warn(
              "A capture file has a line that is no exchange: deployment={} key={} line={} reason={}",
              profile.name(),
              key.replaceAll("\\p{Cc}", " "),
              item.line(),
              refusal.get());
        }
      }
    }
    inFlight.forEach(CompletableFuture::join);
    filesRead.increment();
    rejectedLines.increment((double) rejected);
  }

  /** Returns why the item is refused, if it is. */
  private Optional<String> publish(
      ExchangeFile.Item item, Instant now, Deque<CompletableFuture<Void>> inFlight) {
    if (item instanceof ExchangeFile.Good good) {
      try {
        // A response that is not all readable says so in its records.
        good.exchange()
            .publish(name -> profile, Origin.CAPTURE, now, batch -> send(batch, inFlight));
      } catch (UnreadableException e) {
        return Optional.of(String.valueOf(e.getMessage()));
      }
    }
    return item instanceof ExchangeFile.Bad bad ? Optional.of(bad.reason()) : Optional.empty();
  }

  /** Throws at the first failure: while Kafka is away, every further send would block too. */
  private void send(TokenBatch batch, Deque<CompletableFuture<Void>> inFlight) {
    CompletableFuture<Void> sent = sink.send(Topics.TOKENS, batch);
    if (sent.isDone()) {
      sent.join();
    } else {
      inFlight.add(sent);
    }
    if (inFlight.size() > MOST_IN_FLIGHT) {
      inFlight.remove().join();
    }
  }

  private void failed(Exception failure) {
    failures.increment();
    String cause = Objects.toString(failure.getMessage(), failure.toString());
    if (!failing) {
      LOG.warn(
          "Following Data Capture failed and will be tried again: deployment={} cause={}",
          profile.name(),
          cause);
    }
    failing = true;
  }

  private double stalenessSeconds() {
    return Math.max(0, Duration.between(succeeded, clock.instant()).toMillis() / 1000.0);
  }

  private static Counter counter(
      String name, String description, DeploymentProfile profile, MeterRegistry meters) {
    return Counter.builder("fleetwatch.capture." + name)
        .description(description)
        .tag("deployment", profile.name())
        .register(meters);
  }
}
