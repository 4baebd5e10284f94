package io.fleetwatch.app.production;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.schemas.AvroSerde;
import io.fleetwatch.schemas.BinaryCodec;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A steady stream of good and bad input that remembers what it planted. The seed fixes the records
 * and their order. All carry the feed's name, so that feeds can share an installation.
 */
final class Feed implements AutoCloseable {
  private static final int TICK_MILLIS = 150;
  private static final int MAX_TICKS = 10_000;
  private static final int TICKS_PER_STEP = 5;
  private static final int FLEETS = 6;
  private static final Duration BETWEEN_RUNS = Sample.RUN.multipliedBy(2);

  /** A record as Kafka acknowledged it. The event is null, and the reason is not, for a bad one. */
  record Sent(Future<RecordMetadata> acknowledged, SpecificRecord event, String reason) {}

  final String name;
  final List<Sent> sent = new ArrayList<>();

  /** Each as exchange@position:kind. */
  final Set<String> violations = new HashSet<>();

  final Map<String, Long> lawfulByReplica = new HashMap<>();
  final Map<String, Double> lagByRun = new HashMap<>();

  private final Cluster cluster;
  private final SplittableRandom random;
  private final PlantedIncidents incidents;
  private final KafkaProducer<String, byte[]> producer;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Instant firstRun =
      Instant.now().minus(Duration.ofDays(2)).truncatedTo(ChronoUnit.HOURS);
  private final Future<?> ticking;
  private long tokens;
  private int ticks;

  /** The tick after which the feed holds what the first release can't find, or -1. */
  private int widenedAt;

  private Feed(Cluster cluster, long seed, boolean wide) {
    this.cluster = cluster;
    this.name = "seed%06d".formatted(seed);
    this.random = new SplittableRandom(seed);
    this.incidents = new PlantedIncidents(name);
    this.widenedAt = wide ? 0 : -1;
    Map<String, Object> patient = new HashMap<>(cluster.endpoints().kafka());
    patient.putAll(Map.of("delivery.timeout.ms", 600_000, "max.block.ms", 600_000));
    // As in KafkaSink.
    patient.put("max.in.flight.requests.per.connection", 1);
    this.producer = new KafkaProducer<>(patient, new StringSerializer(), new ByteArraySerializer());
    this.ticking = timer.scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, MILLISECONDS);
  }

  static Feed ofEverything(Cluster cluster, long seed) {
    return new Feed(cluster, seed, true);
  }

  /** Until {@link #widen}, it plants only what the first release finds too. */
  static Feed ofTheRelease(Cluster cluster, long seed) {
    return new Feed(cluster, seed, false);
  }

  synchronized void widen() {
    widenedAt = ticks;
  }

  synchronized long tokens() {
    return tokens;
  }

  synchronized int runs() {
    return lagByRun.size();
  }

  /**
   * Registers a schema that the instances have never seen, so that reading it needs the registry.
   */
  int registerStranger() {
    String doc = "For " + name + ". ";
    String text = Topics.TOKENS.schema().toString().replaceFirst("\"doc\":\"", "\"doc\":\"" + doc);
    return cluster
        .registry()
        .register(
            AvroSerde.subject(cluster.wire().name(Topics.TOKENS)), new Schema.Parser().parse(text));
  }

  synchronized void sendWithSchema(int id) {
    TokenBatch batch =
        plant(PlantedTokens.GREEDY, name + "-stranger", "r-0", Origin.TAP, 9, Set.of(4));
    byte[] value =
        new BinaryCodec<>(TokenBatch.class)
            .encode(ByteBuffer.allocate(5).putInt(1, id).array(), batch);
    publish(Topics.TOKENS, Topics.TOKENS.keyOf(batch), value, batch, null);
  }

  /**
   * Brings the incidents to their end, stops, and waits until Kafka has answered for everything.
   */
  void finish() throws Exception {
    if (ticking.isDone()) {
      ticking.get();
    }
    timer.shutdown();
    timer.awaitTermination(5, MINUTES);
    while (ticks < widenedAt + TICKS_PER_STEP * PlantedIncidents.STEPS) {
      tick();
    }
    producer.flush();
  }

  @Override
  public void close() {
    timer.shutdownNow();
    producer.close(Duration.ZERO);
  }

  private synchronized void tick() {
    if (++ticks > MAX_TICKS) {
      return;
    }
    for (int i = 0; i < 2; i++) {
      good(plant(i, Origin.TAP));
    }
    TokenBatch posted = plant(2, Origin.HTTP);
    good(posted);
    if (random.nextInt(4) == 0) {
      good(posted);
    }
    if (ticks % 15 == 1) {
      run(ticks / 15);
    }
    if (ticks % 10 == 0) {
      bad(ticks / 10 % 6);
    }
    int step = (ticks - widenedAt) / TICKS_PER_STEP - 1;
    if (widenedAt >= 0
        && (ticks - widenedAt) % TICKS_PER_STEP == 0
        && step < PlantedIncidents.STEPS) {
      incidents.step(step).forEach(this::good);
    }
  }

  private TokenBatch plant(int number, Origin origin) {
    PlantedTokens[] kinds = PlantedTokens.values();
    int count = 1 + random.nextInt(256);
    return plant(
        widenedAt < 0 ? PlantedTokens.GREEDY : kinds[random.nextInt(kinds.length)],
        name + "-" + ticks + "-" + number,
        "r-" + random.nextInt(8),
        origin,
        count,
        random.nextInt(3) == 0
            ? new HashSet<>(random.ints(3, 0, count).boxed().toList())
            : Set.of());
  }

  private TokenBatch plant(
      PlantedTokens kind,
      String exchange,
      String replica,
      Origin origin,
      int count,
      Set<Integer> wrong) {
    wrong.forEach(position -> violations.add(exchange + "@" + position + ":" + kind.violation));
    lawfulByReplica.merge(replica, (long) count - wrong.size(), Long::sum);
    tokens += count;
    TokenBatch batch = kind.of(exchange, replica, origin, count, wrong);
    batch.setDeployment(name);
    return batch;
  }

  private void run(int number) {
    int lag = 1 + random.nextInt(200);
    String id = name + "-run-" + number;
    lagByRun.put(id, (double) lag);
    Instant start = firstRun.plus(BETWEEN_RUNS.multipliedBy(number / FLEETS));
    for (SpecificRecord report : Sample.run(fleet(number % FLEETS), id, start, lag)) {
      if (report instanceof RunReport marks) {
        marks.getRuns().forEach(run -> run.setStudy(name));
      }
      good(report);
    }
  }

  private FleetId fleet(int number) {
    return Sample.fleet(name + "-f" + number);
  }

  private void bad(int kind) {
    TokenBatch batch = Sample.tokens("bad-" + ticks, "r-0", Origin.TAP, 5, Set.of(1));
    batch.setDeployment(name);
    FleetId fleet = fleet(0);
    String key = Topics.TOKENS.keyOf(batch);
    byte[] whole = encode(Topics.TOKENS, batch);
    switch (kind) {
      case 0 ->
          publish(
              Topics.TOKENS,
              key,
              Arrays.copyOf(whole, 6 + random.nextInt(whole.length - 7)),
              null,
              "undecodable");
      case 1 -> publish(Topics.TOKENS, key, Arrays.copyOf(whole, 700_000), null, "oversized");
      case 2 ->
          rejected(
              TokenBatch.newBuilder(batch).setLists(ByteBuffer.allocate(1)).build(), "invalid");
      case 3 ->
          rejected(
              TokenBatch.newBuilder(batch)
                  .setTime(Instant.now().plus(Duration.ofDays(900)))
                  .build(),
              "future");
      case 4 -> rejected(poll(fleet, Instant.now().plus(Duration.ofDays(900))), "future");
      default -> rejected(poll(fleet, firstRun.minus(Duration.ofDays(400))), "late");
    }
  }

  private static CapacityReport poll(FleetId fleet, Instant time) {
    return CapacityReport.newBuilder()
        .setFleet(fleet)
        .setPolls(List.of(new CapacityPoll(time, 9, 9)))
        .build();
  }

  private void good(SpecificRecord event) {
    send(Sample.topicOf(event), event, null);
  }

  private void rejected(SpecificRecord event, String reason) {
    send(Sample.topicOf(event), event, reason);
  }

  private <T extends SpecificRecord> void send(
      Topic<T> topic, SpecificRecord event, String reason) {
    T typed = topic.type().cast(event);
    publish(topic, topic.keyOf(typed), encode(topic, typed), reason == null ? event : null, reason);
  }

  private <T extends SpecificRecord> byte[] encode(Topic<T> topic, T event) {
    return cluster.wire().serde(topic).serializer().serialize(cluster.wire().name(topic), event);
  }

  private void publish(
      Topic<?> topic, String key, byte[] value, SpecificRecord event, String reason) {
    sent.add(
        new Sent(
            producer.send(new ProducerRecord<>(cluster.wire().name(topic), key, value)),
            event,
            reason));
  }
}
