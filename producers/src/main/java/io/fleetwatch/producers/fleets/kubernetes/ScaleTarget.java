package io.fleetwatch.producers.fleets.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.producers.fleets.DeployProgress;
import io.fleetwatch.producers.fleets.PollException;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The Deployment, StatefulSet or custom resource that an HPA scales.
 *
 * @param pods how many exist, ready or not
 * @param ready null if neither the object nor its pods can say
 */
record ScaleTarget(ApiObject object, int desired, int pods, @Nullable Integer ready) {
  /** Reads what a {@code scaleTargetRef} names. KEDA leaves out the kind of a Deployment. */
  static ScaleTarget read(ApiServer api, ApiObject autoscaler) {
    JsonNode ref = autoscaler.json().at("/spec/scaleTargetRef");
    String apiVersion = ref.path("apiVersion").asText("apps/v1");
    String kind = ref.path("kind").asText("Deployment");
    String name = ref.path("name").asText();
    Supplier<PollException> missing =
        () ->
            new PollException(
                "%s/%s scales the %s %s of %s, which does not exist"
                    .formatted(autoscaler.namespace(), autoscaler.name(), kind, name, apiVersion));
    ApiObject object =
        api.resourceOf(apiVersion, kind)
            .flatMap(resource -> api.get(resource, autoscaler.namespace(), name))
            .orElseThrow(missing);
    Integer ready = object.count("/status/readyReplicas");
    if (object.resource().group().equals("apps")) {
      return of(object, object, Objects.requireNonNullElse(ready, 0));
    }
    // A custom resource may keep its counts anywhere, and an absent count need not mean none.
    ApiObject scale = api.scaleOf(object).orElseThrow(missing);
    if (ready == null && !scale.text("/status/selector").isEmpty()) {
      ready = (int) Pods.of(api, scale).stream().filter(Pods::isReady).count();
    }
    return of(object, scale, ready);
  }

  private static ScaleTarget of(ApiObject object, ApiObject counts, @Nullable Integer ready) {
    JsonNode json = counts.json();
    return new ScaleTarget(
        object, json.at("/spec/replicas").asInt(), json.at("/status/replicas").asInt(), ready);
  }

  boolean isShort() {
    return ready != null && ready < desired;
  }

  @Nullable Integer updated() {
    return DeployProgress.updated(desired, pods, object.count("/status/updatedReplicas"));
  }

  long generation() {
    return object.generation();
  }

  /** The program that last set the desired count. The API server notes none for a count of zero. */
  Optional<String> scaledBy() {
    return object
        .managedFields()
        .filter(entry -> entry.at("/fieldsV1/f:spec").has("f:replicas"))
        // Whoever applied the same count later shares the field.
        .min(Comparator.comparing(entry -> !entry.path("subresource").asText().equals("scale")))
        .map(entry -> entry.path("manager").asText());
  }

  /** Such as {@code deployments.apps/chat}, which kubectl accepts. */
  String describe() {
    return object.resource() + "/" + object.name();
  }
}
