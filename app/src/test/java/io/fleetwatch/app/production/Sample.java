package io.fleetwatch.app.production;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.testing.Committed;
import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.KafkaSink;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.RequestReport;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Input with known findings. */
public final class Sample {
  /** The sample has no canary, so nothing is compared. */
  static final List<Topic<?>> OUTPUTS =
      Topics.OUTPUTS.stream().filter(topic -> !topic.equals(Topics.DRIFT)).toList();

  static final Duration RUN = Duration.ofMinutes(10);

  private Sample() {}

  /** Puts a record on every output topic, and checks the findings. */
  static void runThrough(Cluster cluster) {
    Instant start = Instant.now().minus(Duration.ofHours(1)).truncatedTo(ChronoUnit.MINUTES);
    try (KafkaSink sink = cluster.sink();
        var raw = rawProducer(cluster)) {
      sink.send(Topics.TOKENS, tokens("e-1", "r-1", Origin.HTTP, 10, Set.of(3))).join();
      run(fleet("sample"), "run-1", start, 42).forEach(report -> send(sink, report).join());
      var unused =
          raw.send(new ProducerRecord<>(cluster.wire().name(Topics.TOKENS), "k", garbage()));
    }
    Committed output = new Committed(cluster);
    eventually(
        () ->
            assertThat(output.latest(Topics.TOKEN_TOTALS))
                .map(TokenTotal::getCounts)
                .map(c -> c.getClean())
                .containsExactly(9L));
    eventually(
        () ->
            assertThat(output.latest(Topics.TRIALS))
                .map(Trial::getDecisionLagSeconds)
                .containsExactly(42.0));
    eventually(
        () ->
            assertThat(output.latest(Topics.RANKINGS))
                .map(Ranking::getWinner)
                .containsExactly("quick"));
    OUTPUTS.forEach(
        topic -> eventually(() -> assertThat(output.all(topic)).as(topic.name()).isNotEmpty()));
    assertThat(output.all(Topics.DEAD_LETTERS)).hasSize(1);
  }

  /** It names a schema that no registry has. */
  static byte[] garbage() {
    return new byte[] {0, 0, 1, 0, 0, 9};
  }

  static KafkaProducer<String, byte[]> rawProducer(Cluster cluster) {
    return new KafkaProducer<>(
        new HashMap<>(cluster.endpoints().kafka()),
        new StringSerializer(),
        new ByteArraySerializer());
  }

  /** A whole greedy choice, with the second-best token at the wrong positions. */
  public static TokenBatch tokens(
      String exchange, String replica, Origin origin, int count, Set<Integer> wrong) {
    TokenColumns.Packer packer = new TokenColumns.Packer();
    for (int position = 0; position < count; position++) {
      packer.add(wrong.contains(position) ? -2f : -0.25f, -0.25f, -2f);
    }
    Instant now = Instant.now();
    ByteBuffer none = ByteBuffer.allocate(0);
    TokenBatch batch =
        TokenBatch.newBuilder()
            .setDeployment("chat")
            .setReplica(replica)
            .setModel("m")
            .setOrigin(origin)
            .setExchangeId(exchange)
            .setStartedAt(now)
            .setTime(now)
            .setLast(true)
            .setSampling(Sampling.newBuilder().setGreedy(true).setTemperature(0.0).build())
            .setLogprobs(none)
            .setLists(none)
            .setAlternatives(none)
            .build();
    packer.packInto(batch);
    return batch;
  }

  static FleetId fleet(String name) {
    return FleetId.newBuilder()
        .setRegion("us-east-1")
        .setResource("endpoint/" + name + "/variant/AllTraffic")
        .build();
  }

  /** A complete run with a spike after a minute, and capacity a minute after the decision. */
  static List<SpecificRecord> run(FleetId fleet, String id, Instant start, int lagSeconds) {
    Instant spike = start.plusSeconds(60);
    Instant decision = spike.plusSeconds(lagSeconds);
    Instant end = start.plus(RUN);
    Instant complete = end.plus(RUN);
    Run run =
        Run.newBuilder()
            .setRunId(id)
            .setStudy("sample")
            .setConfig("quick")
            .setMix("heavy")
            .setStart(start)
            .setSpike(spike)
            .setEnd(end)
            .build();
    Activity activity =
        Activity.newBuilder()
            .setActivityId(id)
            .setTime(decision)
            .setTrigger(Trigger.POLICY)
            .setStatus(ActivityStatus.SUCCESSFUL)
            .setDesired(2)
            .build();
    List<CapacityPoll> polls =
        IntStream.range(0, 120)
            .mapToObj(i -> start.plusSeconds(10L * i))
            .map(
                t ->
                    new CapacityPoll(
                        t,
                        t.isAfter(decision) && !t.isAfter(end) ? 2 : 1,
                        t.isAfter(decision.plusSeconds(60)) && !t.isAfter(end) ? 2 : 1))
            .toList();
    return List.of(
        RunReport.newBuilder()
            .setFleet(fleet)
            .setObservedAt(complete)
            .setRuns(List.of(run))
            .setCompleteThrough(complete)
            .build(),
        ActivityReport.newBuilder()
            .setFleet(fleet)
            .setObservedAt(complete)
            .setActivities(List.of(activity))
            .setCompleteThrough(complete)
            .build(),
        RequestReport.newBuilder()
            .setFleet(fleet)
            .setTallies(List.of(new RequestTally(spike, 200L, 10L)))
            .setCompleteThrough(complete)
            .build(),
        MetricReport.newBuilder()
            .setFleet(fleet)
            .setObservedAt(complete)
            .setCompleteThrough(complete)
            .build(),
        CapacityReport.newBuilder()
            .setFleet(fleet)
            .setPolls(polls)
            .setReportsActivities(true)
            .setCompleteThrough(complete)
            .build());
  }

  static CompletableFuture<Void> send(EventSink sink, SpecificRecord event) {
    return send(sink, topicOf(event), event);
  }

  static Topic<?> topicOf(SpecificRecord event) {
    return Topics.INPUTS.stream()
        .filter(topic -> topic.type().isInstance(event))
        .findFirst()
        .orElseThrow();
  }

  private static <T extends SpecificRecord> CompletableFuture<Void> send(
      EventSink sink, Topic<T> topic, SpecificRecord event) {
    return sink.send(topic, topic.type().cast(event));
  }
}
