package io.fleetwatch.app.doctor;

import static io.fleetwatch.app.cluster.Provisioning.await;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.text.Failures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Whether Kafka lets us in, has topics that the topologies can rely on, and grants what they need.
 */
final class KafkaChecks {
  private final Config config;
  private final Cluster cluster;
  private final String prefix;

  KafkaChecks(Config config, Cluster cluster) {
    this.config = config;
    this.cluster = cluster;
    this.prefix = cluster.config().topics().prefix();
  }

  List<CheckResult> run() {
    Map<String, String> kafka = cluster.endpoints().kafka();
    Optional<String> misconfigured = ConnectionAdvice.beforeConnecting(kafka);
    if (misconfigured.isPresent()) {
      return List.of(CheckResult.fail("Kafka", misconfigured.get()));
    }
    try (Admin admin = cluster.admin()) {
      int brokers = await(admin.describeCluster().nodes(), "Can't describe the cluster").size();
      List<CheckResult> found = new ArrayList<>();
      found.add(
          CheckResult.ok(
              "Kafka", "connected to " + brokers + (brokers == 1 ? " broker" : " brokers")));
      found.addAll(new TopicChecks(config, admin).run());
      found.add(groups(admin));
      found.add(transactions(brokers));
      return found;
    } catch (KafkaException e) {
      return List.of(CheckResult.fail("Kafka", ConnectionAdvice.after(e, kafka)));
    }
  }

  private CheckResult groups(Admin admin) {
    try {
      await(
          admin.listConsumerGroupOffsets(cluster.groupId("audit")).all(),
          "Can't read " + cluster.groupId("audit"));
      return CheckResult.ok("consumer groups", "visible");
    } catch (KafkaException e) {
      return CheckResult.fail(
          "consumer groups",
          Failures.describe(e) + " Grant Read on groups prefixed " + prefix + ".");
    }
  }

  private CheckResult transactions(int brokers) {
    Map<String, Object> properties = new HashMap<>(cluster.endpoints().kafka());
    properties.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, cluster.groupId("doctor"));
    properties.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 20_000);
    try (var producer =
        new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer())) {
      producer.initTransactions();
      return CheckResult.ok("transactions", "allowed");
    } catch (KafkaException e) {
      boolean denied =
          e instanceof AuthorizationException || e.getCause() instanceof AuthorizationException;
      return CheckResult.fail(
          "transactions",
          Failures.describe(e)
              + (denied
                  ? " Grant Write on transactional ids prefixed " + prefix + "."
                  : " Check that the brokers' transaction.state.log.replication.factor is at most "
                      + brokers
                      + "."));
    }
  }
}
