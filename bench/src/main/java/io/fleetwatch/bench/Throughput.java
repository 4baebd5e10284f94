package io.fleetwatch.bench;

import static io.fleetwatch.bench.Contender.FLEETWATCH;
import static io.fleetwatch.bench.Contender.FLINK;
import static io.fleetwatch.bench.Contender.NOOP_STREAMS;
import static io.fleetwatch.bench.Contender.RECORD_PER_TOKEN;
import static io.fleetwatch.bench.Contender.RULES_ONLY;

import io.fleetwatch.bench.BenchReport.Ratio;
import io.fleetwatch.bench.TokenTraffic.Scenario;
import io.fleetwatch.producers.KafkaSink;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.TokenWindow;
import io.fleetwatch.schemas.audit.ViolationBatch;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.VerdictSums;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Tokens a second: each contender in turn works through the same full topic. */
final class Throughput {
  static final List<Topic<?>> TOPICS =
      List.of(
          Topics.TOKENS,
          Topics.VIOLATIONS,
          Topics.TOKEN_WINDOWS,
          Topics.TOKEN_TOTALS,
          Topics.ALERTS,
          Topics.DEAD_LETTERS);

  private static final List<Scenario> SCENARIOS =
      List.of(
          new Scenario("top5", 5, 1e-4),
          new Scenario("top2", 2, 1e-4),
          new Scenario("storm", 5, 0.1));
  private static final Map<Contender, Ratio> BASELINES =
      new EnumMap<>(
          Map.of(
              NOOP_STREAMS, Ratio.VS_NOOP_STREAMS,
              RECORD_PER_TOKEN, Ratio.VS_RECORD_PER_TOKEN,
              FLINK, Ratio.VS_FLINK));

  /** A record per token is so much slower that it gets the first part of the traffic only. */
  private static final int ROWS_SHARE = 40;

  private final Installation site;
  private final Wire wire;
  private final TokenTraffic batches;
  private final TokenTraffic rows;

  private Throughput(BenchCluster lab, Scenario scenario, int tokens) throws Exception {
    site = lab.site(scenario.name(), TOPICS);
    wire = site.wire();
    Instant start = Instant.now().minus(Duration.ofMinutes(10));
    batches = new TokenTraffic(scenario, start);
    try (KafkaSink sink = new KafkaSink(site.kafka(), wire)) {
      while (batches.tokens() < tokens) {
        var unused = sink.send(Topics.TOKENS, batches.next());
      }
    }
    BenchCluster.create(site, site.extra(RecordPerToken.TOKENS), Topics.TOKENS);
    BenchCluster.create(site, site.extra(RecordPerToken.VIOLATIONS), Topics.VIOLATIONS);
    BenchCluster.create(site, site.extra(RecordPerToken.COUNTS), Topics.TOKEN_WINDOWS);
    rows = new TokenTraffic(scenario, start);
    Map<String, Object> properties = site.kafka();
    properties.put("batch.size", 256 * 1024);
    try (KafkaProducer<String, GenericRecord> producer =
        new KafkaProducer<>(
            properties, new StringSerializer(), RecordPerToken.SERDE.serializer())) {
      while (rows.tokens() < tokens / ROWS_SHARE) {
        TokenBatch batch = rows.next();
        String key = Topics.TOKENS.keyOf(batch);
        for (GenericRecord row : RecordPerToken.rows(batch)) {
          var unused = producer.send(new ProducerRecord<>(RECORD_PER_TOKEN.input(site), key, row));
        }
      }
    }
  }

  static void measure(BenchCluster lab, RunSize scale, BenchReport report) throws Exception {
    Map<Contender, ContenderProcess> workers = new EnumMap<>(Contender.class);
    try {
      for (Contender contender :
          List.of(FLEETWATCH, NOOP_STREAMS, RULES_ONLY, RECORD_PER_TOKEN, FLINK)) {
        workers.put(contender, new ContenderProcess(contender, lab.folder()));
      }
      int warmUps = scale.warmUps();
      for (Scenario scenario : SCENARIOS) {
        new Throughput(lab, scenario, scale.tokens())
            .race(workers, warmUps, scale.longRounds(), report);
        warmUps = scale.warmUps() / 4;
      }
      for (Map.Entry<Contender, ContenderProcess> worker : workers.entrySet()) {
        report.figure(
            "peak_resident_mb." + worker.getKey(), Samples.of(worker.getValue().peakMegabytes()));
      }
    } finally {
      workers.values().forEach(ContenderProcess::close);
    }
  }

  private void race(
      Map<Contender, ContenderProcess> workers, int warmUps, int rounds, BenchReport report)
      throws Exception {
    Map<Contender, Samples> perSecond = new EnumMap<>(Contender.class);
    Map<Contender, Samples> perCore = new EnumMap<>(Contender.class);
    for (int round = -warmUps; round < rounds; round++) {
      for (Map.Entry<Contender, ContenderProcess> worker : workers.entrySet()) {
        Contender contender = worker.getKey();
        long begun = System.nanoTime();
        Stopwatch.Lap lap = run(contender, worker.getValue());
        System.err.printf(
            "%s, %s, %s: %.2f s, %.2f s of processor, %.1f s with start and checks%n",
            site.prefix(),
            RunSize.nameOf(round),
            contender,
            lap.seconds(),
            lap.cpuSeconds(),
            (System.nanoTime() - begun) / 1e9);
        double tokens = lap.share() * (contender == RECORD_PER_TOKEN ? rows : batches).tokens();
        if (round >= 0) {
          contender.in(perSecond).add(tokens / lap.seconds());
          contender.in(perCore).add(tokens / lap.cpuSeconds());
        }
      }
    }
    String scenario = site.prefix();
    perSecond.forEach((c, s) -> report.figure("tokens_per_second." + scenario + "." + c, s));
    perCore.forEach((c, s) -> report.figure("tokens_per_core_second." + scenario + "." + c, s));
    report.figure("wire_bytes_per_token." + scenario, Samples.of(logBytes() / batches.tokens()));
    BASELINES.forEach(
        (baseline, ratio) ->
            report.ratio(ratio, scenario, FLEETWATCH.in(perSecond).over(baseline.in(perSecond))));
    report.ratio(Ratio.VS_FLINK_PER_CORE, scenario, FLEETWATCH.in(perCore).over(FLINK.in(perCore)));
  }

  private Stopwatch.Lap run(Contender contender, ContenderProcess worker) throws Exception {
    Stopwatch.Lap lap =
        switch (contender) {
          case FLEETWATCH -> runWithAlerts(worker);
          case FLINK -> runOnBatches(contender, worker);
          case RECORD_PER_TOKEN -> runOnRows(worker);
          case NOOP_STREAMS, RULES_ONLY, PASSTHROUGH -> worker.start(site);
        };
    worker.stop();
    return lap;
  }

  /** Traffic that passed for history would skip the alert rules, and flatter the figure. */
  private Stopwatch.Lap runWithAlerts(ContenderProcess worker) throws Exception {
    try (CommittedReader<Alert> alerts = CommittedReader.of(site, wire, Topics.ALERTS)) {
      Stopwatch.Lap lap = runOnBatches(FLEETWATCH, worker);
      List<Alert> raised = new ArrayList<>();
      alerts.readToEnd(alert -> raised.add(alert));
      if (raised.isEmpty()) {
        throw new IllegalStateException("The planted violations raised no alert");
      }
      return lap;
    }
  }

  private Stopwatch.Lap runOnBatches(Contender contender, ContenderProcess worker)
      throws Exception {
    try (CommittedReader<ViolationBatch> violations =
            CommittedReader.of(site, wire, Topics.VIOLATIONS);
        CommittedReader<TokenWindow> windows =
            CommittedReader.of(site, wire, Topics.TOKEN_WINDOWS)) {
      Stopwatch.Lap lap = worker.start(site);
      ViolationDigest found = new ViolationDigest();
      Map<String, TokenCounts> latest = new HashMap<>();
      BenchCluster.await(
          "the windows of " + contender + " to hold every token",
          Duration.ofMillis(20),
          () -> {
            violations.readToEnd(batch -> found.add(batch.getExchangeId(), batch.getViolations()));
            windows.readToEnd((key, window) -> latest.put(key, window.getCounts()));
            return latest.values().stream()
                    .mapToLong(c -> VerdictSums.greedy(c) + c.getSampled())
                    .sum()
                == batches.tokens();
          });
      violations.readToEnd(batch -> found.add(batch.getExchangeId(), batch.getViolations()));
      found.mustEqual(batches.planted(), contender);
      return lap;
    }
  }

  private Stopwatch.Lap runOnRows(ContenderProcess worker) throws Exception {
    String topic = site.extra(RecordPerToken.VIOLATIONS);
    try (CommittedReader<GenericRecord> violations =
        new CommittedReader<>(site, topic, RecordPerToken.SERDE.deserializer())) {
      Stopwatch.Lap lap = worker.start(site);
      ViolationDigest found = new ViolationDigest();
      BenchCluster.await(
          "the violations of " + RECORD_PER_TOKEN,
          Duration.ofMillis(20),
          () -> {
            violations.readToEnd(
                row -> found.add(row.get("exchange_id").toString(), (Integer) row.get("position")));
            return found.count() >= rows.planted().count();
          });
      found.mustEqual(rows.planted(), RECORD_PER_TOKEN);
      return lap;
    }
  }

  /** The size of the topic's log, which is what a consumer is sent. */
  private double logBytes() throws Exception {
    try (Admin admin = site.admin()) {
      return admin.describeLogDirs(List.of(1)).allDescriptions().get().values().stream()
          .flatMap(folders -> folders.values().stream())
          .flatMap(folder -> folder.replicaInfos().entrySet().stream())
          .filter(replica -> replica.getKey().topic().equals(wire.name(Topics.TOKENS)))
          .mapToLong(replica -> replica.getValue().size())
          .sum();
    }
  }
}
