package io.fleetwatch.app.real.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.testing.Http;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** The API server's own record of calls, to the microsecond. Fleetwatch never sees it. */
public record AuditLog(Path file) {
  static final String POLICY =
      """
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages: [RequestReceived]
      omitManagedFields: true
      rules:
        - {level: Metadata, userGroups: ["system:serviceaccounts"]}
        - level: RequestResponse
          verbs: [update, patch]
          resources: [{group: apps, resources: ["*/scale", deployments/status]}]
        - level: Metadata
          resources: [{group: external.metrics.k8s.io}]
      """;

  /**
   * One call.
   *
   * @param answer the object as a write left it
   */
  public record Call(
      Instant received,
      Instant answered,
      String user,
      String verb,
      String uri,
      int status,
      JsonNode answer) {}

  public List<Call> calls() {
    try {
      String text = Files.readString(file);
      return text.substring(0, text.lastIndexOf('\n') + 1).lines().map(AuditLog::call).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The calls at a path, whatever their query, that succeeded. */
  public List<Call> successesAt(String path) {
    return calls().stream()
        .filter(call -> call.status() == 200 && call.uri().replaceAll("\\?.*", "").equals(path))
        .toList();
  }

  private static Call call(String line) {
    JsonNode event = Http.parse(line);
    return new Call(
        Instant.parse(event.path("requestReceivedTimestamp").asText()),
        Instant.parse(event.path("stageTimestamp").asText()),
        event.at("/user/username").asText(),
        event.path("verb").asText(),
        event.path("requestURI").asText(),
        event.at("/responseStatus/code").asInt(),
        event.path("responseObject"));
  }
}
