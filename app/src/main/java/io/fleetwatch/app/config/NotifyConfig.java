package io.fleetwatch.app.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.fleetwatch.app.receivers.ReceiverType;
import io.fleetwatch.schemas.alerts.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The receivers in the {@code alerts} block. Each type takes one entry or a list of them. */
public record NotifyConfig(List<ReceiverConfig> receivers) {
  static NotifyConfig read(Section root) {
    Section alerts = root.section("alerts");
    Severity minSeverity = alerts.choice("min_severity", Severity.class).orElse(Severity.INFO);
    Optional<Secret> secret = ReceiverConfig.readSigningSecret(alerts);
    List<ReceiverConfig> receivers = new ArrayList<>();
    for (ReceiverType type : ReceiverType.values()) {
      JsonNode value = alerts.json(type.word()).orElse(JsonNodeFactory.instance.arrayNode());
      for (int i = 0; i < (value.isArray() ? value.size() : 1); i++) {
        String key = type.word() + (value.isArray() ? "[" + i + "]" : "");
        List<String> problems = new ArrayList<>();
        Section entry =
            new Section("", asMapping(value.isArray() ? value.get(i) : value), problems);
        ReceiverConfig.read(type, "alerts." + key, entry, minSeverity, secret)
            .ifPresent(
                receiver -> {
                  twin(receiver, receivers).ifPresent(problems::add);
                  receivers.add(receiver);
                });
        entry.reportUnknownKeys();
        problems.forEach(problem -> alerts.problem(key, problem));
      }
    }
    return new NotifyConfig(List.copyOf(receivers));
  }

  /** A bare URL is short for a mapping with only that. */
  private static JsonNode asMapping(JsonNode entry) {
    return entry.isObject() ? entry : JsonNodeFactory.instance.objectNode().set("url", entry);
  }

  /** Twins would share a consumer group, and each get only some of the alerts. */
  private static Optional<String> twin(ReceiverConfig receiver, List<ReceiverConfig> earlier) {
    return earlier.stream()
        .filter(other -> other.name().equals(receiver.name()))
        .filter(
            other ->
                other.name().isPresent()
                    || (other.type() == receiver.type()
                        && other.address().equals(receiver.address())))
        .findFirst()
        .map(
            other ->
                "has the same %s as %s; remove one, or name them apart"
                    .formatted(other.name().isPresent() ? "name" : "url", other.place()));
  }
}
