package io.fleetwatch.producers.fleets.kubernetes;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.producers.fleets.kubernetes.ApiObject.Condition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A fleet's pods, and why some are not in service. */
final class Pods {
  private static final int MOST_CAUSES = 3;

  private record Trouble(String reason, String message) {}

  private Pods() {}

  /** The pods that a {@code scale} subresource selects, but for those that are ending or ended. */
  static List<ApiObject> of(ApiServer api, ApiObject scale) {
    String selector = scale.text("/status/selector");
    return selector.isEmpty()
        ? List.of()
        : api.list(ApiResource.PODS, scale.namespace(), selector).stream()
            .filter(pod -> pod.text("/metadata/deletionTimestamp").isEmpty())
            .filter(pod -> !Set.of("Succeeded", "Failed").contains(pod.text("/status/phase")))
            .toList();
  }

  static boolean isReady(ApiObject pod) {
    return pod.condition("Ready").isTrue();
  }

  /** Why the target is short, commonest cause first. Empty if nothing says. */
  static String shortfall(ApiServer api, ScaleTarget target) {
    List<String> causes = new ArrayList<>();
    Condition refused = target.object().condition("ReplicaFailure");
    if (refused.isTrue()) {
      causes.add(refused.words());
    }
    Map<String, List<Trouble>> byReason =
        api.scaleOf(target.object()).stream()
            .flatMap(scale -> of(api, scale).stream())
            .filter(pod -> !isReady(pod))
            .map(Pods::trouble)
            .collect(groupingBy(Trouble::reason, TreeMap::new, toList()));
    byReason.values().stream()
        .sorted(Comparator.comparing(alike -> -alike.size()))
        .limit(MOST_CAUSES)
        .forEach(alike -> causes.add(describe(alike)));
    return String.join("; ", causes);
  }

  private static String describe(List<Trouble> alike) {
    Trouble first = alike.get(0);
    return "%d %s %s%s"
        .formatted(
            alike.size(),
            alike.size() == 1 ? "pod" : "pods",
            first.reason(),
            first.message().isEmpty() ? "" : ": " + first.message());
  }

  private static Trouble trouble(ApiObject pod) {
    Condition scheduled = pod.condition("PodScheduled");
    if (scheduled.isFalse()) {
      return new Trouble(scheduled.reason(), scheduled.message());
    }
    // Containers wait for those that run first, so the first to wait holds the cause.
    for (String containers : List.of("initContainerStatuses", "containerStatuses")) {
      for (JsonNode container : pod.json().path("status").path(containers)) {
        JsonNode waiting = container.at("/state/waiting");
        if (waiting.has("reason")) {
          String ended = container.at("/lastState/terminated/reason").asText();
          return new Trouble(
              waiting.path("reason").asText() + (ended.isEmpty() ? "" : " after " + ended),
              waiting.path("message").asText());
        }
      }
    }
    Condition ready = pod.condition("Ready");
    return ready.reason().isEmpty()
        ? new Trouble(pod.text("/status/phase"), "")
        : new Trouble(ready.reason(), ready.message());
  }
}
