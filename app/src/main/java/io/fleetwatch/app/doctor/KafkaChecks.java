package io.fleetwatch.app.doctor;

import static io.fleetwatch.app.cluster.Provisioning.await;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Whether Kafka lets us in, has topics that the topologies can rely on, and grants what they need.
 */
final class KafkaChecks {
  private static final List<String> RELIED_ON = List.of("message.timestamp.type", "cleanup.policy");

  private final Cluster cluster;
  private final String prefix;

  KafkaChecks(Cluster cluster) {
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
      found.addAll(topics(admin));
      found.add(groups(admin));
      found.add(transactions(brokers));
      return found;
    } catch (KafkaException e) {
      return List.of(CheckResult.fail("Kafka", ConnectionAdvice.after(e, kafka)));
    }
  }

  private List<CheckResult> topics(Admin admin) {
    List<CheckResult> faults = new ArrayList<>();
    Map<String, Integer> fleetPartitions = new TreeMap<>();
    int missing = 0;
    for (Topic<?> topic : Topics.ALL) {
      String name = cluster.wire().name(topic);
      try {
        TopicDescription description = describe(admin, name);
        faults.addAll(permissions(description));
        faults.addAll(settings(admin, topic, name));
        if (Topics.INPUTS.contains(topic)
            && !topic.equals(Topics.TOKENS)
            && !topic.equals(Topics.ANSWERS)) {
          fleetPartitions.put(name, description.partitions().size());
        }
      } catch (KafkaException e) {
        if (e.getCause() instanceof AuthorizationException) {
          return List.of(
              CheckResult.fail(
                  "topics",
                  Failures.describe(e)
                      + " Grant Read, Write and DescribeConfigs on topics prefixed "
                      + prefix
                      + "."));
        } else if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
          throw e;
        }
        missing++;
      }
    }
    if (Set.copyOf(fleetPartitions.values()).size() > 1) {
      faults.add(
          CheckResult.fail(
              "topics",
              "the five fleet topics need equal partition counts, and have " + fleetPartitions));
    }
    if (missing > 0) {
      faults.add(
          CheckResult.warn(
              "topics",
              missing
                  + " are missing. `serve` creates them if it may; otherwise run `fleetwatch setup`."));
    }
    return faults.isEmpty()
        ? List.of(CheckResult.ok("topics", "all " + Topics.ALL.size() + " are in place"))
        : faults;
  }

  private static TopicDescription describe(Admin admin, String name) {
    var described =
        admin.describeTopics(
            List.of(name), new DescribeTopicsOptions().includeAuthorizedOperations(true));
    return Objects.requireNonNull(
        await(described.allTopicNames(), "Can't describe " + name).get(name));
  }

  private static List<CheckResult> permissions(TopicDescription topic) {
    Set<AclOperation> lacking = EnumSet.of(AclOperation.READ, AclOperation.WRITE);
    lacking.removeAll(
        Objects.requireNonNullElse(topic.authorizedOperations(), Set.copyOf(lacking)));
    return lacking.isEmpty()
        ? List.of()
        : List.of(CheckResult.fail("topic " + topic.name(), "this login lacks " + lacking));
  }

  private static List<CheckResult> settings(Admin admin, Topic<?> topic, String name) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
    var actual =
        Objects.requireNonNull(
            await(
                    admin.describeConfigs(List.of(resource)).all(),
                    "Can't read the settings of " + name)
                .get(resource));
    List<CheckResult> faults = new ArrayList<>();
    for (String setting : RELIED_ON) {
      String wanted = topic.settings().getOrDefault(setting, "");
      String value =
          Optional.ofNullable(actual.get(setting)).map(ConfigEntry::value).orElse("unset");
      if (!Set.of(value.split(",", -1)).equals(Set.of(wanted.split(",", -1)))) {
        faults.add(
            CheckResult.fail(
                "topic " + name,
                "%s is %s, so records may be lost or misdated. Set it to %s."
                    .formatted(setting, value, wanted)));
      }
    }
    return faults;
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
