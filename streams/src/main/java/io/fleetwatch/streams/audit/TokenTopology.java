package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.state.DeploymentLedger;
import io.fleetwatch.schemas.state.ModelWatch;
import io.fleetwatch.schemas.state.OpenWindow;
import io.fleetwatch.schemas.state.ReplicaDeltas;
import io.fleetwatch.schemas.state.ReplicaLedger;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenCheck;
import io.fleetwatch.streams.plumbing.Intake;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.plumbing.Rejection;
import io.fleetwatch.streams.plumbing.StateSerde;
import io.fleetwatch.streams.tokens.Judgement;
import io.fleetwatch.streams.tokens.SequenceJudge;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/**
 * Tokens into violations, windows, totals and alerts. The first stage judges each partition of the
 * tokens topic where it lies; only counts, about one per replica and second, cross to the second.
 */
public final class TokenTopology {
  static final String SEEN = "seen-records";
  static final String PENDING = "pending-deltas";
  static final String COMMIT_HOOK = "commit-hook";
  static final String DEPLOYMENTS = "deployments";
  static final String MODELS = "models";
  static final String REPLICAS = "replicas";
  static final String WINDOWS = "windows";

  private TokenTopology() {}

  public static Topology build(Wire wire, AuditSettings settings, StreamsConfig config) {
    return build(wire, settings, config, () -> new SequenceJudge()::judge);
  }

  static Topology build(
      Wire wire,
      AuditSettings settings,
      StreamsConfig config,
      Supplier<Function<TokenBatch, Judgement>> judges) {
    StreamsBuilder builder = new StreamsBuilder(new TopologyConfig(config));
    addStores(builder, settings);

    KStream<String, Outlet.Item> judged =
        Intake.source(builder, wire, Topics.TOKENS)
            .process(
                () ->
                    new JudgeProcessor(
                        new Intake<>(wire, Topics.TOKENS, TokenTopology::rejection),
                        settings,
                        judges),
                Named.as("judge"),
                SEEN,
                PENDING,
                COMMIT_HOOK);
    Outlet.drain(judged, "judge", wire, Topics.VIOLATIONS, Topics.DEAD_LETTERS);

    KStream<String, Outlet.Item> summed =
        Outlet.passed(judged, "judge", ReplicaDeltas.class)
            .repartition(
                Repartitioned.with(Serdes.String(), new StateSerde<>(ReplicaDeltas.class))
                    .withName("deltas")
                    .withNumberOfPartitions(settings.partitions()))
            .process(
                () -> new DeploymentProcessor(settings),
                Named.as("deployment"),
                DEPLOYMENTS,
                MODELS,
                REPLICAS,
                WINDOWS);
    Outlet.drain(
        summed, "deployment", wire, Topics.TOKEN_WINDOWS, Topics.TOKEN_TOTALS, Topics.ALERTS);
    return builder.build();
  }

  /**
   * None has a cache: the commit hook must write straight to a changelog, and the rest are calm.
   */
  private static void addStores(StreamsBuilder builder, AuditSettings settings) {
    builder.addStateStore(
        Stores.windowStoreBuilder(
            Stores.persistentWindowStore(
                SEEN, settings.repeatRetention(), Duration.ofMillis(1), false),
            Serdes.String(),
            Serdes.ByteArray()));
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
            Stores.inMemoryKeyValueStore(PENDING),
            Serdes.Integer(),
            new StateSerde<>(ReplicaDeltas.class)));
    builder.addStateStore(CommitHook.named(COMMIT_HOOK));
    builder.addStateStore(store(Stores.inMemoryKeyValueStore(DEPLOYMENTS), DeploymentLedger.class));
    builder.addStateStore(store(Stores.persistentKeyValueStore(MODELS), ModelWatch.class));
    builder.addStateStore(store(Stores.persistentKeyValueStore(REPLICAS), ReplicaLedger.class));
    builder.addStateStore(store(Stores.persistentKeyValueStore(WINDOWS), OpenWindow.class));
  }

  private static <T extends SpecificRecord> StoreBuilder<?> store(
      KeyValueBytesStoreSupplier supplier, Class<T> type) {
    return Stores.keyValueStoreBuilder(supplier, Serdes.String(), new StateSerde<>(type));
  }

  private static Optional<Rejection> rejection(TokenBatch batch, Instant received) {
    return TokenCheck.future(batch.getTime(), received)
        .map(why -> new Rejection(Rejection.Reason.FUTURE, why))
        .or(() -> TokenCheck.fault(batch).map(Rejection::invalid));
  }
}
