package io.fleetwatch.bench;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.lag.Episode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * The lag topology's time per event, in the real {@code serve}, as fleets or their history grow
 * tenfold. A round's events are written in one transaction, so they all appear at its commit.
 */
final class FleetScaling implements AutoCloseable {
  private static final int FLEETS = 1000;

  /** The base case has a tenth of the backfill to warm up on, which would flatter the others. */
  private static final int WARM_UPS = 3;

  private final String name;
  private final Wire wire;
  private final FleetTraffic traffic;
  private final MeasuredProcess serve;
  private final Admin admin;
  private final KafkaProducer<String, byte[]> producer;
  private final CommittedReader<Episode> episodes;
  private final Map<TopicPartition, Long> ends = new ConcurrentHashMap<>();
  private final Map<Topic<?>, Serializer<?>> serializers = new HashMap<>();
  private final Samples micros = new Samples();

  /** The fleets have {@code history} minutes behind them when the rounds are half done. */
  private FleetScaling(BenchCluster lab, RunSize scale, String name, int fleets, int history)
      throws Exception {
    this.name = name;
    Installation site = lab.site(name, List.of());
    wire = site.wire();
    serve = lab.serve(site, "streams", "");
    admin = site.admin();
    episodes = CommittedReader.of(site, wire, Topics.EPISODES);
    Map<String, Object> properties = site.kafka();
    properties.put("transactional.id", name);
    properties.put("batch.size", 256 * 1024);
    producer = new KafkaProducer<>(properties, new StringSerializer(), new ByteArraySerializer());
    producer.initTransactions();
    double minutesPerRound = (double) scale.fleetEvents() / FleetTraffic.EVENTS_PER_POLL / fleets;
    int backfill = history - (int) ((WARM_UPS + scale.rounds() / 2.0) * minutesPerRound);
    int polled = (int) Math.ceil((WARM_UPS + scale.rounds()) * minutesPerRound);
    traffic = new FleetTraffic(fleets, backfill + polled, this::send);
    double seconds = process(() -> traffic.backfill(backfill));
    System.err.printf("%s, backfill: %.2f s%n", name, seconds);
  }

  static void measure(BenchCluster lab, RunSize scale, BenchReport report) throws Exception {
    int history = scale.historyMinutes();
    try (var base = new FleetScaling(lab, scale, "1000_fleets", FLEETS, history);
        var wide = new FleetScaling(lab, scale, "10000_fleets", 10 * FLEETS, history);
        var deep = new FleetScaling(lab, scale, "10x_history", FLEETS, 10 * history)) {
      List<FleetScaling> all = List.of(base, wide, deep);
      for (int round = -WARM_UPS; round < scale.rounds(); round++) {
        for (FleetScaling side : all) {
          double seconds = side.process(() -> side.traffic.poll(scale.fleetEvents()));
          System.err.printf("%s, %s: %.2f s%n", side.name, RunSize.nameOf(round), seconds);
          if (round >= 0) {
            side.micros.add(seconds * 1e6 / scale.fleetEvents());
          }
        }
      }
      for (FleetScaling side : all) {
        side.verify();
        report.figure("lag_us_per_event." + side.name, side.micros);
        report.figure("peak_resident_mb." + side.name, Samples.of(side.serve.peakMegabytes()));
      }
      for (FleetScaling side : List.of(wide, deep)) {
        report.ratio(BenchReport.Ratio.FLEETS_10X_COST, side.name, side.micros.over(base.micros));
      }
    }
  }

  /** The seconds from committing some events until the topology has committed them too. */
  private double process(Runnable events) throws Exception {
    producer.beginTransaction();
    events.run();
    producer.commitTransaction();
    long start = System.nanoTime();
    InputProgress.awaitCommitted(admin, name + "-lag", ends, Duration.ofMillis(25));
    return (System.nanoTime() - start) / 1e9;
  }

  private <T extends SpecificRecord> void send(Topic<T> topic, T event) {
    byte[] value = serializer(topic).serialize(wire.name(topic), event);
    var unused =
        producer.send(
            new ProducerRecord<>(wire.name(topic), topic.keyOf(event), value),
            (at, failure) ->
                ends.merge(
                    new TopicPartition(at.topic(), at.partition()), at.offset() + 1, Math::max));
  }

  @SuppressWarnings("unchecked") // A topic fixes its record type.
  private <T extends SpecificRecord> Serializer<T> serializer(Topic<T> topic) {
    return (Serializer<T>) serializers.computeIfAbsent(topic, t -> wire.serde(t).serializer());
  }

  private void verify() throws Exception {
    Map<String, Episode> latest = new HashMap<>();
    BenchCluster.await(
        "the planted episodes of " + name,
        Duration.ofMillis(100),
        () -> {
          episodes.readToEnd(latest::put);
          return latest.values().stream()
                  .filter(e -> e != null && FleetTraffic.isPlanted(e))
                  .count()
              == traffic.planted();
        });
  }

  @Override
  public void close() {
    producer.close();
    episodes.close();
    admin.close();
    serve.close();
  }
}
