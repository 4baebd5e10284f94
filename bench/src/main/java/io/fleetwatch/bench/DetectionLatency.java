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
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** From producing a bad token to reading it committed, under a steady load. */
final class DetectionLatency implements AutoCloseable {
  private static final int TOKENS_PER_SECOND = 200_000;

  /** Ten times the usual rate, since a 99th percentile takes hundreds of samples. */
  private static final Scenario SCENARIO = new Scenario("latency", 5, 1e-3);

  /** At this gentle pace, the compilers take many rounds to see enough of the code. */
  private static final int ROUNDS_PER_WARM_UP = 5;

  private final Contender contender;
  private final Installation site;
  private final Wire wire;
  private final ContenderProcess worker;
  private final KafkaSink sink;
  private final TokenTraffic traffic =
      new TokenTraffic(SCENARIO, Instant.now().minus(Duration.ofMinutes(1)));
  private final Map<String, Long> sent = new ConcurrentHashMap<>();
  private final ViolationDigest found = new ViolationDigest();
  private final Samples medians = new Samples();
  private final Samples tails = new Samples();

  private DetectionLatency(BenchCluster lab, Contender contender) throws Exception {
    this.contender = contender;
    site = lab.site("latency-" + contender, Throughput.TOPICS);
    BenchCluster.create(site, site.extra(Contender.COPIES), Topics.VIOLATIONS);
    wire = site.wire();
    sink = new KafkaSink(site.kafka(), wire);
    worker = new ContenderProcess(contender, lab.folder());
    worker.start(site);
  }

  static void measure(BenchCluster lab, RunSize scale, BenchReport report) throws Exception {
    try (DetectionLatency ours = new DetectionLatency(lab, Contender.FLEETWATCH);
        DetectionLatency baseline = new DetectionLatency(lab, Contender.PASSTHROUGH)) {
      List<DetectionLatency> both = List.of(ours, baseline);
      for (int round = -ROUNDS_PER_WARM_UP * scale.warmUps(); round < scale.rounds(); round++) {
        for (DetectionLatency side : both) {
          Samples millis = side.round(scale.spell());
          System.err.printf(
              "latency, %s, %s: p50 %.0f ms, p99 %.0f ms%n",
              RunSize.nameOf(round), side.contender, millis.median(), millis.quantile(0.99));
          if (round >= 0) {
            side.medians.add(millis.median());
            side.tails.add(millis.quantile(0.99));
          }
        }
      }
      for (DetectionLatency side : both) {
        side.found.mustEqual(side.traffic.planted(), side.contender);
        report.figure("latency_ms.p50." + side.contender, side.medians);
        report.figure("latency_ms.p99." + side.contender, side.tails);
      }
      report.ratio(
          BenchReport.Ratio.LATENCY_VS_PASSTHROUGH, "p99", ours.tails.over(baseline.tails));
    }
  }

  private Samples round(Duration length) throws Exception {
    if (contender == Contender.FLEETWATCH) {
      try (var violations = CommittedReader.of(site, wire, Topics.VIOLATIONS)) {
        return round(
            length, m -> violations.poll(v -> arrived(v.getExchangeId(), v.getViolations(), m)));
      }
    }
    try (var copies =
        new CommittedReader<>(
            site, site.extra(Contender.COPIES), wire.serde(Topics.TOKENS).deserializer())) {
      return round(
          length,
          m -> copies.poll(b -> arrived(b.getExchangeId(), Judge.judge(b).violations(), m)));
    }
  }

  private Samples round(Duration length, Consumer<Samples> poll) throws Exception {
    Samples millis = new Samples();
    CompletableFuture<Void> producing = CompletableFuture.runAsync(() -> produce(length));
    BenchCluster.await(
        "the violations of " + contender,
        Duration.ZERO,
        () -> {
          poll.accept(millis);
          return producing.isDone() && sent.isEmpty();
        });
    producing.get();
    return millis;
  }

  /** Times run from when a record was due, so a stall that holds the producer up is counted. */
  private void produce(Duration length) {
    long start = System.nanoTime();
    long before = traffic.tokens();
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
      due = start + (traffic.tokens() - before) * 1_000_000_000L / TOKENS_PER_SECOND;
    }
  }

  private void arrived(String exchangeId, List<Violation> violations, Samples millis) {
    found.add(exchangeId, violations);
    Long due =
        violations.isEmpty() ? null : sent.remove(exchangeId + violations.get(0).getPosition());
    if (due != null) {
      millis.add((System.nanoTime() - due) / 1e6);
    }
  }

  @Override
  public void close() {
    sink.close();
    worker.close();
  }
}
