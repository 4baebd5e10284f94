package io.fleetwatch.app.cluster;

import static io.fleetwatch.app.cluster.Provisioning.await;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;

/**
 * One attempt to create the missing topics. Each service words a refusal in its own way, so a
 * refused topic is asked for again with fewer tuning settings, and the words are only passed on.
 */
public final class TopicCreation {
  private final Admin admin;
  private final CreateTopicsOptions options;
  private final Map<String, Integer> partitions = new HashMap<>();
  private final List<NewTopic> inPlace = new ArrayList<>();
  private final List<String> created = new ArrayList<>();
  private final Map<String, List<String>> lacking = new HashMap<>();
  private final List<KafkaException> failures = new ArrayList<>();

  private TopicCreation(
      Admin admin, List<PlannedTopic> plan, Set<String> existing, boolean rehearsal) {
    this.admin = admin;
    this.options = new CreateTopicsOptions().validateOnly(rehearsal);
    List<PlannedTopic> waiting =
        plan.stream().filter(topic -> !existing.contains(topic.name())).toList();
    List<String> followed =
        waiting.stream()
            .flatMap(topic -> topic.follows().stream())
            .filter(existing::contains)
            .distinct()
            .toList();
    await(admin.describeTopics(followed).allTopicNames(), "Can't describe " + followed)
        .forEach((name, topic) -> partitions.put(name, topic.partitions().size()));
    for (int round = 0; !waiting.isEmpty(); round++) {
      waiting = ask(waiting, round);
    }
  }

  static TopicCreation perform(Admin admin, List<PlannedTopic> plan, Set<String> existing) {
    return new TopicCreation(admin, plan, existing, false);
  }

  /** Asks the brokers what would happen, and creates nothing. */
  public static TopicCreation rehearse(Admin admin, List<PlannedTopic> plan, Set<String> existing) {
    return new TopicCreation(admin, plan, existing, true);
  }

  public List<String> created() {
    return created.stream().sorted().toList();
  }

  /** One for each tuning setting that was refused. */
  public List<String> warnings() {
    return Arrays.stream(TopicTuning.values())
        .filter(tuning -> lacking.containsKey(tuning.setting))
        .map(tuning -> warning(tuning, Objects.requireNonNull(lacking.get(tuning.setting))))
        .toList();
  }

  /** One for each topic that can't be created, with the broker's answer as its cause. */
  public List<KafkaException> failures() {
    return List.copyOf(failures);
  }

  /** Those that it created, and those that another instance created at the same moment. */
  List<NewTopic> inPlace() {
    return List.copyOf(inPlace);
  }

  /** Returns the topics to ask for again. */
  private List<PlannedTopic> ask(List<PlannedTopic> topics, int round) {
    Map<PlannedTopic, NewTopic> requests = new LinkedHashMap<>();
    topics.forEach(
        topic -> requests.put(topic, topic.request(partitions, topic.concessions().get(round))));
    Map<String, KafkaFuture<Void>> answers =
        admin.createTopics(requests.values(), options).values();
    List<PlannedTopic> again = new ArrayList<>();
    requests.forEach(
        (topic, request) -> {
          String name = topic.name();
          try {
            await(Objects.requireNonNull(answers.get(name)), "Can't create the topic " + name);
            inPlace.add(request);
            created.add(name);
            topic
                .concessions()
                .get(round)
                .forEach(
                    setting -> lacking.computeIfAbsent(setting, s -> new ArrayList<>()).add(name));
          } catch (KafkaException e) {
            if (e.getCause() instanceof TopicExistsException) {
              inPlace.add(request);
            } else if (e.getCause() instanceof AuthorizationException) {
              failures.add(advised(name, "run `fleetwatch setup` with a login that may", e));
            } else if (!isRefusal(e)) {
              failures.add(e);
            } else if (round + 1 < topic.concessions().size()) {
              again.add(topic);
            } else {
              failures.add(
                  advised(name, "change what is refused under `topics` in the configuration", e));
            }
          }
        });
    return again;
  }

  private static boolean isRefusal(KafkaException failure) {
    Throwable answer = failure.getCause();
    return !(answer instanceof InvalidReplicationFactorException)
        && (answer instanceof PolicyViolationException
            || answer instanceof InvalidConfigurationException
            || answer instanceof InvalidRequestException);
  }

  private static KafkaException advised(String topic, String advice, KafkaException failure) {
    return new KafkaException(
        "Can't create the topic %s (%s)".formatted(topic, advice), failure.getCause());
  }

  private static String warning(TopicTuning tuning, List<String> topics) {
    String others = topics.size() == 1 ? "" : " and " + (topics.size() - 1) + " more";
    return "Kafka refuses %s on %s%s, so its own value applies. %s"
        .formatted(tuning.setting, topics.get(0), others, tuning.cost);
  }
}
