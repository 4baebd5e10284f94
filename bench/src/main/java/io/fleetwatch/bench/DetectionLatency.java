package io.fleetwatch.bench;

import io.fleetwatch.bench.TokenTraffic.Scenario;
import io.fleetwatch.producers.KafkaSink;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.streams.tokens.Judge;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * From producing a bad token to reading it committed, under a steady load. Each round starts a new
 * JVM, since that is when users feel a delay most.
 */
final class DetectionLatency implements AutoCloseable {
  private static final int TOKENS_PER_SECOND = 200_000;

  /** Ten times the usual rate, since a 99th percentile takes hundreds of samples. */
  private static final Scenario SCENARIO = new Scenario("latency", 5, 1e-3);

  /** The load that a JVM has seen when the timing starts. */
  private static final Duration WARM_UP = Duration.ofSeconds(10);

  private final Contender contender;
  private final Installation site;
  private final Wire wire;
  private final ContenderProcess worker;
  private final KafkaSink sink;
  private final TokenTraffic traffic =
      new TokenTraffic(SCENARIO, Instant.now().minus(Duration.ofMinutes(1)));
  private final Map<String, Long> sent = new ConcurrentHashMap<>();
  private final ViolationDigest found = new ViolationDigest();
  private final Samples millis = new Samples();
  private long timedFrom;

  private DetectionLatency(BenchCluster lab, Contender contender, int round) throws Exception {
    this.contender = contender;
    site = lab.site("latency-" + contender + "-" + round, Throughput.TOPICS);
    BenchCluster.create(site, site.extra(Contender.COPIES), Topics.VIOLATIONS);
    wire = site.wire();
    sink = new KafkaSink(site.kafka(), wire);
    worker = new ContenderProcess(contender, lab.folder());
    worker.start(site);
  }

  static void measure(BenchCluster lab, RunSize scale, BenchReport report) throws Exception {
    Duration warmUp = scale.warmUps() == 0 ? Duration.ZERO : WARM_UP;
    Map<Contender, Samples> medians = new EnumMap<>(Contender.class);
    Map<Contender, Samples> tails = new EnumMap<>(Contender.class);
    for (int round = 0; round < scale.coldStarts(); round++) {
      for (Contender contender : List.of(Contender.FLEETWATCH, Contender.PASSTHROUGH)) {
        try (DetectionLatency side = new DetectionLatency(lab, contender, round)) {
          side.run(warmUp, scale.spell());
          double median = side.millis.median();
          double tail = side.millis.quantile(0.99);
          System.err.printf(
              "latency, %s, %s: p50 %.0f ms, p99 %.0f ms%n",
              RunSize.nameOf(round), contender, median, tail);
          contender.in(medians).add(median);
          contender.in(tails).add(tail);
        }
      }
    }
    medians.forEach((contender, samples) -> report.figure("latency_ms.p50." + contender, samples));
    tails.forEach((contender, samples) -> report.figure("latency_ms.p99." + contender, samples));
    report.ratio(
        BenchReport.Ratio.LATENCY_VS_PASSTHROUGH,
        "p99",
        Contender.FLEETWATCH.in(tails).over(Contender.PASSTHROUGH.in(tails)));
  }

  private void run(Duration warmUp, Duration spell) throws Exception {
    if (contender == Contender.FLEETWATCH) {
      try (var violations = CommittedReader.of(site, wire, Topics.VIOLATIONS)) {
        run(
            warmUp,
            spell,
            () -> violations.poll(v -> arrived(v.getExchangeId(), v.getViolations())));
      }
    } else {
      try (var copies =
          new CommittedReader<>(
              site, site.extra(Contender.COPIES), wire.serde(Topics.TOKENS).deserializer())) {
        run(
            warmUp,
            spell,
            () -> copies.poll(b -> arrived(b.getExchangeId(), Judge.judge(b).violations())));
      }
    }
    found.mustEqual(traffic.planted(), contender);
  }

  private void run(Duration warmUp, Duration spell, Runnable poll) throws Exception {
    long start = System.nanoTime();
    timedFrom = start + warmUp.toNanos();
    CompletableFuture<Void> producing =
        CompletableFuture.runAsync(() -> produce(start, warmUp.plus(spell)));
    BenchCluster.await(
        "the violations of " + contender,
        Duration.ZERO,
        () -> {
          poll.run();
          return producing.isDone() && sent.isEmpty();
        });
    producing.get();
  }

  /** Times run from when a record was due, so a stall that holds the producer up is counted. */
  private void produce(long start, Duration length) {
    for (long due = start; due - start < length.toNanos(); ) {
      TokenBatch batch = traffic.next();
      while (System.nanoTime() < due) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      if (!batch.getTexts().isEmpty()) {
        int position = batch.getFirstPosition() + batch.getTexts().get(0).getIndex();
        sent.put(batch.getExchangeId() + position, due);
      }
      var unused = sink.send(Topics.TOKENS, batch);
      due = start + traffic.tokens() * 1_000_000_000L / TOKENS_PER_SECOND;
    }
  }

  private void arrived(String exchangeId, List<Violation> violations) {
    found.add(exchangeId, violations);
    Long due =
        violations.isEmpty() ? null : sent.remove(exchangeId + violations.get(0).getPosition());
    if (due != null && due - timedFrom >= 0) {
      millis.add((System.nanoTime() - due) / 1e6);
    }
  }

  @Override
  public void close() {
    sink.close();
    worker.close();
  }
}
