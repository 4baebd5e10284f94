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
import java.util.Random;
import java.util.Set;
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

/** A steady, seeded stream of good and bad input that remembers what it planted. */
final class Feed implements AutoCloseable {
  private static final int TICK_MILLIS = 40;
  private static final int MAX_TICKS = 40_000;
  private static final int FLEETS = 40;
  private static final Duration BETWEEN_RUNS = Sample.RUN.multipliedBy(2);

  /** A record as Kafka acknowledged it. The event is null, and the reason is not, for a bad one. */
  record Sent(Future<RecordMetadata> acknowledged, SpecificRecord event, String reason) {}

  final List<Sent> sent = new ArrayList<>();
  final Set<String> violations = new HashSet<>();
  final Map<String, Long> cleanByReplica = new HashMap<>();
  final Map<String, Double> lagByRun = new HashMap<>();

  private final Cluster cluster;
  private final Random random;
  private final KafkaProducer<String, byte[]> producer;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Instant firstRun =
      Instant.now().minus(Duration.ofDays(2)).truncatedTo(ChronoUnit.HOURS);
  private final Future<?> ticking;
  private long tokens;
  private int ticks;

  Feed(Cluster cluster, long seed) {
    this.cluster = cluster;
    this.random = new Random(seed);
    Map<String, Object> patient = new HashMap<>(cluster.endpoints().kafka());
    patient.putAll(Map.of("delivery.timeout.ms", 300_000, "max.block.ms", 300_000));
    this.producer = new KafkaProducer<>(patient, new StringSerializer(), new ByteArraySerializer());
    this.ticking = timer.scheduleAtFixedRate(this::tick, 0, TICK_MILLIS, MILLISECONDS);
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
  int registerStranger(String doc) {
    String text = Topics.TOKENS.schema().toString().replaceFirst("\"doc\":\"", "\"doc\":\"" + doc);
    return cluster
        .registry()
        .register(
            AvroSerde.subject(cluster.wire().name(Topics.TOKENS)), new Schema.Parser().parse(text));
  }

  synchronized void sendWithSchema(int id) {
    TokenBatch batch = plant(Origin.TAP);
    byte[] value =
        new BinaryCodec<>(TokenBatch.class)
            .encode(ByteBuffer.allocate(5).putInt(1, id).array(), batch);
    publish(Topics.TOKENS, Topics.TOKENS.keyOf(batch), value, batch, null);
  }

  /** Stops, and waits until Kafka has answered for everything. */
  void finish() throws Exception {
    if (ticking.isDone()) {
      ticking.get();
    }
    timer.shutdown();
    timer.awaitTermination(5, MINUTES);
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
    for (int i = 0; i < 4; i++) {
      good(plant(Origin.TAP));
    }
    TokenBatch posted = plant(Origin.HTTP);
    good(posted);
    if (random.nextInt(4) == 0) {
      good(posted);
    }
    if (ticks % 10 == 0) {
      run(ticks / 10 - 1);
    }
    if (ticks % 25 == 0) {
      bad(ticks / 25 % 6);
    }
  }

  private TokenBatch plant(Origin origin) {
    String exchange = "e-" + tokens;
    String replica = "r-" + random.nextInt(8);
    int count = 1 + random.nextInt(256);
    Set<Integer> wrong =
        random.nextInt(10) == 0
            ? new HashSet<>(random.ints(3, 0, count).boxed().toList())
            : Set.of();
    wrong.forEach(position -> violations.add(exchange + "@" + position));
    cleanByReplica.merge(replica, (long) count - wrong.size(), Long::sum);
    tokens += count;
    return Sample.tokens(exchange, replica, origin, count, wrong);
  }

  private void run(int number) {
    int lag = 1 + random.nextInt(200);
    String id = "run-" + number;
    lagByRun.put(id, (double) lag);
    Sample.run(
            Sample.fleet("f" + number % FLEETS),
            id,
            firstRun.plus(BETWEEN_RUNS.multipliedBy(number / FLEETS)),
            lag)
        .forEach(this::good);
  }

  private void bad(int kind) {
    TokenBatch batch = Sample.tokens("bad-" + ticks, "r-0", Origin.TAP, 5, Set.of(1));
    FleetId fleet = Sample.fleet("f0");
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
