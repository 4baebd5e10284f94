package io.fleetwatch.streams.lag;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.schemas.state.StudyEntry;
import io.fleetwatch.schemas.state.TrialChange;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.state.FleetProcessor;
import io.fleetwatch.streams.lag.state.HeldFleets;
import io.fleetwatch.streams.lag.state.LagSettings;
import io.fleetwatch.streams.plumbing.Intake;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.plumbing.StateSerde;
import io.fleetwatch.streams.study.StudyProcessor;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** The five fleet topics into episodes, windows and alerts by fleet, then rankings by study. */
public final class LagTopology {
  private LagTopology() {}

  public static Topology build(Wire wire, LagSettings settings, StreamsConfig config) {
    StreamsBuilder builder = new StreamsBuilder(new TopologyConfig(config));
    addTo(builder, wire, settings);
    return builder.build();
  }

  public static void addTo(StreamsBuilder builder, Wire wire, LagSettings settings) {
    addTo(builder, wire, settings, new HeldFleets(Runtime.getRuntime().maxMemory() / 4));
  }

  static void addTo(StreamsBuilder builder, Wire wire, LagSettings settings, HeldFleets held) {
    // Stores that are scanned have no cache, whose iterators copy the keys in range on each scan.
    builder.addStateStore(
        store(FleetProcessor.FLEETS, Serdes.String(), FleetState.class).withCachingEnabled());
    builder.addStateStore(store(FleetProcessor.FACTS, Serdes.Bytes(), Fact.class));
    builder.addStateStore(store(StudyProcessor.STORE, Serdes.String(), StudyEntry.class));

    KStream<String, byte[]> reports = Intake.source(builder, wire, FleetReport.TOPICS.get(0));
    for (Topic<?> topic : FleetReport.TOPICS.subList(1, FleetReport.TOPICS.size())) {
      reports =
          reports.merge(Intake.source(builder, wire, topic), Named.as("with-" + topic.name()));
    }
    KStream<String, Outlet.Item> byFleet =
        reports.process(
            () -> new FleetProcessor(wire, settings, held, ReportCheck::of),
            Named.as("fleet"),
            FleetProcessor.FLEETS,
            FleetProcessor.FACTS);
    Outlet.drain(
        byFleet,
        "fleet",
        wire,
        Topics.EPISODES,
        Topics.LAG_WINDOWS,
        Topics.FLEET_STATUS,
        Topics.ALERTS,
        Topics.DEAD_LETTERS);

    KStream<String, Outlet.Item> byStudy =
        Outlet.passed(byFleet, "fleet", TrialChange.class)
            .repartition(
                Repartitioned.with(Serdes.String(), new StateSerde<>(TrialChange.class))
                    .withName("trials-by-study"))
            .process(
                () -> new StudyProcessor(settings.studyRetention()),
                Named.as("study"),
                StudyProcessor.STORE);
    Outlet.drain(byStudy, "study", wire, Topics.TRIALS, Topics.RANKINGS, Topics.ALERTS);
  }

  private static <K, V extends SpecificRecord> StoreBuilder<?> store(
      String name, Serde<K> keys, Class<V> values) {
    return Stores.keyValueStoreBuilder(
        Stores.persistentKeyValueStore(name), keys, new StateSerde<>(values));
  }
}
