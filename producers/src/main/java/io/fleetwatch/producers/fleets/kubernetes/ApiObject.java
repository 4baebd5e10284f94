package io.fleetwatch.producers.fleets.kubernetes;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An object as the API server gave it, with the conventions that all kinds share. */
record ApiObject(ApiResource resource, JsonNode json) {
  /** An entry of {@code status.conditions}. */
  record Condition(String status, String reason, String message) {
    boolean isTrue() {
      return status.equals("True");
    }

    boolean isFalse() {
      return status.equals("False");
    }

    String words() {
      return message.isEmpty() ? reason : reason + ": " + message;
    }
  }

  String namespace() {
    return text("/metadata/namespace");
  }

  String name() {
    return text("/metadata/name");
  }

  /** Rises by one with each change of its spec. */
  long generation() {
    return json.at("/metadata/generation").asLong();
  }

  ApiResource.InNamespace collection() {
    return resource.in(namespace());
  }

  /** Empty if absent. */
  String text(String pointer) {
    return json.at(pointer).asText("");
  }

  @Nullable Integer count(String pointer) {
    JsonNode count = json.at(pointer);
    return count.isInt() ? count.intValue() : null;
  }

  @Nullable Instant time(String pointer) {
    return timeOf(json.at(pointer));
  }

  /** One that is absent is neither true nor false. */
  Condition condition(String type) {
    return json.at("/status/conditions")
        .valueStream()
        .filter(condition -> condition.path("type").asText().equals(type))
        .findFirst()
        .map(
            found ->
                new Condition(
                    found.path("status").asText(),
                    found.path("reason").asText(),
                    found.path("message").asText()))
        .orElse(new Condition("Unknown", "", ""));
  }

  /** The API server's entries on who last wrote which fields. */
  Stream<JsonNode> managedFields() {
    return json.at("/metadata/managedFields").valueStream();
  }

  /** The programs that have written its status, which are its controllers. */
  Set<String> statusWriters() {
    return statusWrites().map(entry -> entry.path("manager").asText()).collect(toSet());
  }

  /** The second in which its status last changed. */
  Optional<Instant> statusWritten() {
    return statusWrites()
        .flatMap(entry -> Stream.ofNullable(timeOf(entry.path("time"))))
        .max(Comparator.naturalOrder());
  }

  private Stream<JsonNode> statusWrites() {
    return managedFields().filter(entry -> entry.path("subresource").asText().equals("status"));
  }

  private static @Nullable Instant timeOf(JsonNode time) {
    return time.isTextual() ? Instant.parse(time.asText()) : null;
  }
}
