package io.fleetwatch.app.embedded;

import java.lang.reflect.Field;
import java.util.Optional;
import java.util.function.Supplier;
import kafka.server.BrokerServer;
import kafka.server.KafkaRaftServer;
import kafka.server.SharedServer;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.server.common.KRaftVersion;
import scala.Option;

/**
 * Kafka's broker without KAFKA-20734, by which it takes a partition with no leader for deleted, and
 * ends a transaction without telling it. Readers of committed records then wait there for ever. On
 * a single node, every partition is without a leader for a moment after each crash.
 */
final class RepairedBrokerServer extends BrokerServer {
  static final class Metadata extends KRaftMetadataCache {
    Metadata(int brokerId, Supplier<KRaftVersion> version) {
      super(brokerId, version);
    }

    /** With {@link Node#noNode}, the transaction coordinator waits for a leader. */
    @Override
    public Optional<Node> getPartitionLeaderEndpoint(
        String topic, int partition, ListenerName listener) {
      Optional<Node> leader = super.getPartitionLeaderEndpoint(topic, partition, listener);
      return leader.isEmpty() && contains(new TopicPartition(topic, partition))
          ? Optional.of(Node.noNode())
          : leader;
    }
  }

  private RepairedBrokerServer(SharedServer shared) {
    super(shared);
  }

  /**
   * Takes the place of the broker in a server that has not started. Kafka has no setting for it.
   */
  static void putInto(KafkaRaftServer server) {
    try {
      Field broker = KafkaRaftServer.class.getDeclaredField("broker");
      broker.setAccessible(true);
      BrokerServer stock = (BrokerServer) ((Option<?>) broker.get(server)).get();
      broker.set(server, Option.apply(new RepairedBrokerServer(stock.sharedServer())));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Use the Kafka jars that came with Fleetwatch", e);
    }
  }

  /** Under our own name, it would log at our level. */
  @Override
  public String loggerName() {
    return BrokerServer.class.getName();
  }

  /** The broker makes its cache as it starts, and stores it through this. */
  @Override
  public void metadataCache_$eq(KRaftMetadataCache stock) {
    super.metadataCache_$eq(
        new Metadata(config().nodeId(), () -> raftManager().client().kraftVersion()));
  }
}
