package io.fleetwatch.app.doctor;

import static io.fleetwatch.app.cluster.Provisioning.await;

import io.fleetwatch.app.cluster.Grant;
import io.fleetwatch.app.cluster.PlannedTopic;
import io.fleetwatch.app.cluster.TopicCreation;
import io.fleetwatch.app.cluster.TopicPlan;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.TopicOverrides;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.schemas.Topics;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Whether the topics are as the topologies need them, and the missing ones could be created. */
final class TopicChecks {
  private final Admin admin;
  private final Topics topics;
  private final List<PlannedTopic> plan;
  private final Map<String, Integer> partitions = new HashMap<>();
  private final List<CheckResult> faults = new ArrayList<>();

  TopicChecks(Config config, Admin admin) {
    this.admin = admin;
    this.topics = config.cluster().topics();
    this.plan = TopicPlan.all(config);
  }

  List<CheckResult> run() {
    for (PlannedTopic topic : plan) {
      try {
        TopicDescription description = describe(topic.name());
        partitions.put(topic.name(), description.partitions().size());
        checkPermissions(description);
        checkSettings(topic);
      } catch (KafkaException e) {
        if (e.getCause() instanceof AuthorizationException) {
          String advice =
              " Grant Read, Write and DescribeConfigs on topics prefixed " + topics.prefix() + ".";
          return List.of(CheckResult.fail("topics", Failures.describe(e) + advice));
        } else if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
          throw e;
        }
      }
    }
    checkPartitions();
    if (partitions.size() < plan.size()) {
      checkCreation();
    }
    return faults.isEmpty()
        ? List.of(CheckResult.ok("topics", "all " + plan.size() + " are in place"))
        : faults;
  }

  private TopicDescription describe(String name) {
    var described =
        admin.describeTopics(
            List.of(name), new DescribeTopicsOptions().includeAuthorizedOperations(true));
    return Objects.requireNonNull(
        await(described.allTopicNames(), "Can't describe " + name).get(name));
  }

  private void checkPermissions(TopicDescription topic) {
    Set<AclOperation> lacking = EnumSet.of(AclOperation.READ, AclOperation.WRITE);
    Grant.neededBy(topics).stream()
        .filter(grant -> grant.resource().name().equals(topic.name()))
        .forEach(grant -> lacking.add(grant.operation()));
    lacking.removeAll(
        Objects.requireNonNullElse(topic.authorizedOperations(), Set.copyOf(lacking)));
    if (!lacking.isEmpty()) {
      fail("topic " + topic.name(), "this login lacks " + lacking);
    }
  }

  private void checkSettings(PlannedTopic topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
    var actual =
        Objects.requireNonNull(
            await(
                    admin.describeConfigs(List.of(resource)).all(),
                    "Can't read the settings of " + topic.name())
                .get(resource));
    for (String setting : TopicOverrides.RELIED_ON) {
      String wanted = topic.required().get(setting);
      String value =
          Optional.ofNullable(actual.get(setting)).map(ConfigEntry::value).orElse("unset");
      if (wanted != null && !parts(value).equals(parts(wanted))) {
        fail(
            "topic " + topic.name(),
            "%s is %s, so records may be lost or misdated. Set it to %s."
                .formatted(setting, value, wanted));
      }
    }
  }

  private static List<String> parts(String list) {
    return Stream.of(list.split(",", -1)).map(String::strip).sorted().toList();
  }

  private void checkPartitions() {
    Map<String, Integer> fleet = new TreeMap<>(partitions);
    fleet
        .keySet()
        .retainAll(
            Stream.of(
                    Topics.METRICS,
                    Topics.ACTIVITIES,
                    Topics.CAPACITY,
                    Topics.RUNS,
                    Topics.REQUESTS)
                .map(topics::name)
                .toList());
    if (Set.copyOf(fleet.values()).size() > 1) {
      fail("topics", "the five fleet topics need equal partition counts, and have " + fleet);
    }
    for (PlannedTopic topic : plan) {
      int needed = topic.partitionsBeside(partitions);
      int found = partitions.getOrDefault(topic.name(), needed);
      if (topics.find(topic.name()).isEmpty() && found != needed) {
        fail(
            "topic " + topic.name(),
            "its topology can't start unless it has as many partitions as %s: %d, not %d"
                .formatted(topic.follows().orElse("audit.partitions"), needed, found));
      }
    }
  }

  private void checkCreation() {
    TopicCreation rehearsal = TopicCreation.rehearse(admin, plan, partitions.keySet());
    String missing = (plan.size() - partitions.size()) + " of " + plan.size() + " are missing";
    if (rehearsal.failures().isEmpty()) {
      faults.add(
          CheckResult.warn("topics", missing + ". `serve` or `fleetwatch setup` creates them."));
    }
    Map<String, KafkaException> byAnswer = new LinkedHashMap<>();
    rehearsal.failures().forEach(e -> byAnswer.putIfAbsent(String.valueOf(e.getCause()), e));
    byAnswer.values().forEach(e -> fail("topics", missing + ". " + Failures.describe(e)));
    rehearsal.warnings().forEach(warning -> faults.add(CheckResult.warn("topics", warning)));
  }

  private void fail(String subject, String message) {
    faults.add(CheckResult.fail(subject, message));
  }
}
