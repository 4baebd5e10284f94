package io.fleetwatch.app.receivers;

import static java.util.stream.Collectors.joining;

import io.fleetwatch.schemas.alerts.Alert;
import java.util.TreeMap;

/** An alert's evidence for people to read. */
final class EvidenceText {
  private EvidenceText() {}

  /** One line each, so a token that is a line break is spelled out. */
  static String lines(Alert alert) {
    return new TreeMap<>(alert.getEvidence())
        .entrySet().stream()
            .map(e -> e.getKey().replace('_', ' ') + ": " + e.getValue().replaceAll("\\R", "\\\\n"))
            .collect(joining("\n"));
  }
}
