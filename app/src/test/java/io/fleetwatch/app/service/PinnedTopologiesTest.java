package io.fleetwatch.app.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.registry.RegistryClient;
import io.fleetwatch.streams.drift.DriftTopology;
import io.fleetwatch.streams.plumbing.InternalTopic;
import io.fleetwatch.streams.plumbing.StreamsDefaults;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyDescription;
import org.junit.jupiter.api.Test;

/** Stores, internal topics and task numbers are where users' state lives. */
class PinnedTopologiesTest {
  private final Wire wire =
      Wire.of(
          Topics.DEFAULT, new RegistryClient(Map.of("schema.registry.url", "http://127.0.0.1:9")));
  private final Config config = ConfigFile.parse("");

  @Test
  void theTokenTopologyIsAsReleased() throws IOException {
    assertPinned("audit", AuditApplication.topology(wire, config, streams()));
  }

  @Test
  void theLagTopologyIsAsReleased() throws IOException {
    assertPinned("lag", LagApplication.topology(wire, config, streams()));
  }

  @Test
  void theDriftTopologyIsAsReleased() throws IOException {
    assertPinned("drift", DriftTopology.build(wire, streams()));
  }

  @Test
  void setupKnowsEveryInternalTopic() {
    Map<String, Topology> applications =
        Map.of(
            "audit", AuditApplication.topology(wire, config, streams()),
            "lag", LagApplication.topology(wire, config, streams()),
            "drift", DriftTopology.build(wire, streams()));
    Set<String> needed = new HashSet<>();
    applications.forEach(
        (name, topology) ->
            topology.describe().subtopologies().stream()
                .flatMap(part -> part.nodes().stream())
                .flatMap(PinnedTopologiesTest::internalTopics)
                .forEach(topic -> needed.add(name + "-" + topic)));

    assertThat(InternalTopic.ALL)
        .map(InternalTopic::name)
        .containsExactlyInAnyOrderElementsOf(needed);
  }

  private static Stream<String> internalTopics(TopologyDescription.Node node) {
    if (node instanceof TopologyDescription.Processor processor) {
      return processor.stores().stream()
          .filter(store -> !store.equals("commit-hook"))
          .map(store -> store + "-changelog");
    }
    return node instanceof TopologyDescription.Source source
        ? source.topicSet().stream().filter(topic -> topic.endsWith("-repartition"))
        : Stream.empty();
  }

  private static void assertPinned(String name, Topology topology) throws IOException {
    Path current = Files.createDirectories(Path.of("target")).resolve(name + "-topology.txt");
    Files.writeString(current, topology.describe().toString().strip() + "\n");

    assertThat(current)
        .hasSameTextualContentAs(
            Path.of("src/test/resources/released").resolve(current.getFileName()));
  }

  private static StreamsConfig streams() {
    Map<String, Object> properties = StreamsDefaults.of("fleetwatch", Scratch.folder(), 1 << 20);
    properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "127.0.0.1:9");
    return new StreamsConfig(properties);
  }
}
