package io.fleetwatch.app.config;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.streams.plumbing.InternalTopic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The {@code topics.settings} block. An empty value leaves a setting to the broker.
 *
 * @param byTopic Kafka's topic settings, by a topic's name without the prefix, or by {@code all}
 */
public record TopicOverrides(Map<String, Map<String, String>> byTopic) {
  /** With another value, records are lost or misdated. */
  public static final List<String> RELIED_ON = List.of("message.timestamp.type", "cleanup.policy");

  private static final String ALL = "all";

  public Map<String, String> of(String topic) {
    Map<String, String> settings = new HashMap<>(byTopic.getOrDefault(ALL, Map.of()));
    settings.putAll(byTopic.getOrDefault(topic, Map.of()));
    return settings;
  }

  static TopicOverrides read(Section settings) {
    Map<String, Map<String, String>> byTopic = new HashMap<>();
    Stream.of(
            Stream.of(ALL),
            Topics.ALL.stream().map(Topic::name),
            InternalTopic.ALL.stream().map(InternalTopic::name))
        .flatMap(names -> names)
        .forEach(name -> byTopic.put(name, settings.properties(name)));
    Section all = settings.section(ALL);
    RELIED_ON.stream()
        .filter(byTopic.getOrDefault(ALL, Map.of())::containsKey)
        .forEach(
            name ->
                all.problem(name, "must differ between topics, or records are lost; remove it"));
    return new TopicOverrides(Map.copyOf(byTopic));
  }
}
