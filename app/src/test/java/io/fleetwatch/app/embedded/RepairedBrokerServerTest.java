package io.fleetwatch.app.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.DirectoryId;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.metadata.PartitionRecord;
import org.apache.kafka.common.metadata.TopicRecord;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.image.MetadataDelta;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.image.MetadataProvenance;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.server.common.KRaftVersion;
import org.junit.jupiter.api.Test;

class RepairedBrokerServerTest {
  private final KRaftMetadataCache repaired =
      new RepairedBrokerServer.Metadata(1, () -> KRaftVersion.KRAFT_VERSION_0);

  @Test
  void aPartitionWithoutALeaderIsWaitedFor() {
    assertThat(leaderOf("leaderless", repaired)).contains(Node.noNode());
  }

  @Test
  void aDeletedPartitionIsNot() {
    assertThat(leaderOf("deleted", repaired)).isEmpty();
  }

  @Test
  void kafkaStillNeedsTheRepair() {
    assertThat(
            leaderOf("leaderless", new KRaftMetadataCache(1, () -> KRaftVersion.KRAFT_VERSION_0)))
        .isEmpty();
  }

  private static Optional<Node> leaderOf(String topic, KRaftMetadataCache cache) {
    Uuid id = Uuid.randomUuid();
    MetadataDelta delta = new MetadataDelta.Builder().setImage(MetadataImage.EMPTY).build();
    delta.replay(new TopicRecord().setName("leaderless").setTopicId(id));
    delta.replay(
        new PartitionRecord()
            .setTopicId(id)
            .setPartitionId(0)
            .setLeader(-1)
            .setReplicas(List.of(1))
            .setIsr(List.of(1))
            .setDirectories(List.of(DirectoryId.UNASSIGNED)));
    cache.setImage(delta.apply(MetadataProvenance.EMPTY));
    return cache.getPartitionLeaderEndpoint(topic, 0, new ListenerName("PLAINTEXT"));
  }
}
