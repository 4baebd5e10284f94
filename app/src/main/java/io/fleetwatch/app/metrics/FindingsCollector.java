package io.fleetwatch.app.metrics;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.CommittedRecord;
import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.schemas.Namespaces;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.DeadLetterTotal;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Exports the latest committed totals, so every instance shows the same numbers and neither a
 * restart nor an aborted transaction changes them. They are laid out at each scrape rather than
 * held in meters, since they must be absent until caught up, when unknown, and after a tombstone.
 */
public final class FindingsCollector implements AutoCloseable {
  /** Per topic. The topologies' own caps come first; this one holds whatever is on a topic. */
  private static final int MAX_KEYS = 10_000;

  private static final Duration[] DELAY_BUCKETS =
      LongStream.of(
              250, 500, 1_000, 2_000, 5_000, 10_000, 30_000, 60_000, 120_000, 300_000, 900_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final Map<String, TokenTotal> tokens = new ConcurrentHashMap<>();
  private final Map<String, FleetStatus> fleets = new ConcurrentHashMap<>();
  private final Map<String, DeadLetterTotal> deadLetters = new ConcurrentHashMap<>();
  private final Map<String, Alert> alerts = new ConcurrentHashMap<>();
  private final Wire wire;
  private final Clock clock;
  private final Follower follower;
  private final Counter omitted;
  private final Timer auditDelay;
  private final Timer lagDelay;

  public FindingsCollector(Cluster cluster, PrometheusMeterRegistry meters, Clock clock) {
    this.wire = cluster.wire();
    this.clock = clock;
    this.follower = new Follower(cluster, "metrics");
    this.omitted =
        Counter.builder("fleetwatch.findings.omitted")
            .description(
                "Records left out of the finding metrics for being past the limit of 10,000 keys")
            .register(meters);
    this.auditDelay = delay(meters, "audit");
    this.lagDelay = delay(meters, "lag");
    Gauge.builder("fleetwatch.findings.caught.up", () -> follower.caughtUp() ? 1 : 0)
        .description("1 once this instance has read the committed totals and exports them")
        .register(meters);
    meters.getPrometheusRegistry().register((MultiCollector) this::collect);
    follower
        .on(Topics.TOKEN_TOTALS, this::onTokens)
        .on(Topics.FLEET_STATUS, this::onFleet)
        .on(Topics.DEAD_LETTER_TOTALS, entry -> keep(deadLetters, entry, total -> true))
        .on(
            Topics.ALERTS,
            entry -> keep(alerts, entry, alert -> alert.getState() == AlertState.FIRING))
        .start();
  }

  public boolean caughtUp() {
    return follower.caughtUp();
  }

  @Override
  public void close() {
    follower.close();
  }

  private void onTokens(CommittedRecord<TokenTotal> entry) {
    TokenTotal before = tokens.get(entry.key());
    keep(tokens, entry, TokenSeries::isLive);
    measure(auditDelay, newest(before), newest(tokens.get(entry.key())));
  }

  private void onFleet(CommittedRecord<FleetStatus> entry) {
    FleetStatus before = fleets.get(entry.key());
    keep(fleets, entry, status -> Namespaces.isLive(status.getFleet()));
    measure(lagDelay, newest(before), newest(fleets.get(entry.key())));
  }

  private <T extends SpecificRecord> void keep(
      Map<String, T> table, CommittedRecord<T> entry, Predicate<T> shown) {
    T value = entry.value();
    if (value == null || !shown.test(value)) {
      table.remove(entry.key());
    } else if (table.size() < MAX_KEYS || table.containsKey(entry.key())) {
      table.put(entry.key(), value);
    } else {
      omitted.increment();
    }
  }

  /** Only a total that takes in newer input says how long input takes to get here. */
  private void measure(Timer delay, @Nullable Instant before, @Nullable Instant after) {
    if (follower.caughtUp() && after != null && (before == null || after.isAfter(before))) {
      Duration taken = Duration.between(after, clock.instant());
      delay.record(taken.isNegative() ? Duration.ZERO : taken);
    }
  }

  private MetricSnapshots collect() {
    ScrapeSamples series = new ScrapeSamples();
    if (follower.caughtUp()) {
      tokens.values().forEach(total -> TokenSeries.add(series, total));
      fleets.values().forEach(status -> FleetSeries.add(series, status));
      AlertSeries.addAlerts(series, alerts.values());
      Topics.INPUTS.stream()
          .map(wire::name)
          .forEach(topic -> AlertSeries.addDeadLetters(series, topic, deadLetters.get(topic)));
    }
    return series.snapshots();
  }

  private static @Nullable Instant newest(@Nullable TokenTotal total) {
    return total == null ? null : total.getReceivedAt();
  }

  private static @Nullable Instant newest(@Nullable FleetStatus status) {
    return status == null || status.getLastPoll() == null ? null : status.getLastPoll().getTime();
  }

  private static Timer delay(PrometheusMeterRegistry meters, String application) {
    return Timer.builder("fleetwatch.pipeline.delay")
        .description("From an input until the committed total that includes it is read here")
        .tag("application", application)
        .serviceLevelObjectives(DELAY_BUCKETS)
        .register(meters);
  }
}
