package io.fleetwatch.app.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.app.config.ConfigFile;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TopicPlanTest {
  @Test
  void aTopicsOwnSettingsBeatThoseForAllAndAnEmptyOneIsLeftToTheBroker() {
    PlannedTopic tokens =
        planned(
            "fleetwatch.tokens",
            """
            topics:
              settings:
                all: {min.insync.replicas: 2, segment.bytes: 60000000}
                tokens: {min.insync.replicas: 1, retention.bytes: "", segment.ms: }
            """);

    assertThat(tokens.required())
        .isEqualTo(
            Map.of(
                "cleanup.policy", "delete",
                "message.timestamp.type", "LogAppendTime",
                "min.insync.replicas", "1",
                "retention.ms", "21600000",
                "segment.bytes", "60000000"));
    assertThat(tokens.tuning()).isEmpty();
  }

  @Test
  void streamsPropertiesStillShapeInternalTopics() {
    PlannedTopic seen =
        planned(
            "fleetwatch-audit-seen-records-changelog",
            """
            topics: {replication_factor: 2}
            audit: {repeat_retention: 1h}
            streams: {properties: {replication.factor: 3, topic.min.insync.replicas: 2}}
            """);

    assertThat(seen.replicas()).contains(3);
    assertThat(seen.partitions()).isEqualTo(12);
    assertThat(seen.required())
        .containsEntry("min.insync.replicas", "2")
        .containsEntry("cleanup.policy", "compact,delete")
        .containsEntry("retention.ms", "90000000");
  }

  @Test
  void asFewSettingsAsPossibleAreGivenUp() {
    assertThat(planned("fleetwatch.tokens", "").concessions())
        .containsExactly(
            List.of(),
            List.of("segment.bytes"),
            List.of("segment.ms"),
            List.of("segment.bytes", "segment.ms"));
  }

  @Test
  void aMisspeltTopicAndOnePolicyForAllAreRefused() {
    assertThatThrownBy(
            () ->
                ConfigFile.parse(
                    "topics: {settings: {token: {retention.ms: 1}, all: {cleanup.policy: delete}}}"))
        .hasMessageContainingAll("did you mean tokens?", "topics.settings.all.cleanup.policy");
  }

  private static PlannedTopic planned(String name, String yaml) {
    return TopicPlan.all(ConfigFile.parse(yaml)).stream()
        .filter(topic -> topic.name().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
