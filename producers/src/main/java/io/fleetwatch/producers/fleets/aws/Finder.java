package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsCallException;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.failures.FailureReason;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.PollException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the fleets of one kind that a discovery rule describes. */
record Finder(AwsDiscovery rule, AwsResource.Kind kind, AwsClients aws) {

  /**
   * What a search saw.
   *
   * @param fleets in the order of their ids
   * @param denied the resources whose tags may not be read, each with the refusal
   */
  record Found(Set<AwsResource> fleets, Map<AwsResource, AwsCallException> denied) {
    boolean rulesOut(AwsResource resource) {
      return !fleets.contains(resource) && !denied.containsKey(resource);
    }
  }

  /** One resource that is out of reach hides no other. If all are, a permission is missing. */
  Found find() {
    Map<AwsResource, Map<String, String>> tags = new HashMap<>();
    Map<AwsResource, AwsCallException> denied = new LinkedHashMap<>();
    if (kind == AwsResource.Kind.AUTO_SCALING_GROUP) {
      tags.putAll(AutoScalingGroupApi.list(aws));
    } else {
      for (AwsResource resource :
          ScalableTargetApi.list(kind, aws).stream().filter(this::mayFind).toList()) {
        try {
          tagsOf(resource).ifPresent(read -> tags.put(resource, read));
        } catch (AwsCallException e) {
          if (e.reason() != FailureReason.DENIED) {
            throw e;
          }
          denied.put(resource, e);
        }
      }
    }
    if (tags.isEmpty() && !denied.isEmpty()) {
      throw denied.values().iterator().next();
    }
    return new Found(
        tags.entrySet().stream()
            .filter(tagged -> mayFind(tagged.getKey()) && hasTags(tagged.getValue()))
            .map(Map.Entry::getKey)
            .sorted(Comparator.comparing(AwsResource::id))
            .collect(Collectors.toCollection(LinkedHashSet::new)),
        denied);
  }

  /** Whether only its tags could rule it out. */
  boolean mayFind(AwsResource resource) {
    return resource.kind() == kind && matches(rule.name(), resource.name());
  }

  AwsFleetSettings settingsOf(AwsResource resource) {
    FleetOptions options = rule.options();
    // An SLO on a fleet with no latency signal would look watched and never be.
    return new AwsFleetSettings(
        resource,
        rule.access(),
        resource.hasModelLatency() ? options : options.withLimits(options.maxDecisionLag(), null));
  }

  /** A scalable target can outlive its resource, which must not hide the others. */
  private Optional<Map<String, String>> tagsOf(AwsResource resource) {
    try {
      return Optional.of(
          rule.tags().isEmpty() ? Map.of() : new ScalableTargetApi(resource, aws).tags());
    } catch (PollException gone) {
      return Optional.empty();
    } catch (AwsCallException e) {
      if (e.badRequest()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private boolean hasTags(Map<String, String> tags) {
    return rule.tags().entrySet().stream()
        .allMatch(
            wanted -> {
              String value = tags.get(wanted.getKey());
              return value != null && matches(wanted.getValue(), value);
            });
  }

  private static boolean matches(String glob, String text) {
    String regex = Pattern.quote(glob).replaceAll("\\*+", "\\\\E.*\\\\Q").replace("?", "\\E.\\Q");
    return Pattern.compile(regex, Pattern.DOTALL).matcher(text).matches();
  }
}
