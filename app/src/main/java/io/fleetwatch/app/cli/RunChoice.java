package io.fleetwatch.app.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.UserError;
import io.fleetwatch.app.runs.RunsClient;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Says which runs a command means. */
final class RunChoice {
  @Option(names = "--run-id", paramLabel = "ID", description = "The run's id.")
  private @Nullable String runId;

  @Option(
      names = "--resource",
      paramLabel = "ID",
      description = "The fleet, such as endpoint/chat/variant/AllTraffic.")
  private @Nullable String resource;

  @Option(
      names = "--region",
      paramLabel = "REGION",
      description = "Needed only if two fleets have that resource id.")
  private @Nullable String region;

  @Option(names = "--account", paramLabel = "ID", description = "Likewise.")
  private @Nullable String account;

  /** What was given, by the names of the columns and filters. */
  Map<String, String> given() {
    Map<String, String> given = new LinkedHashMap<>();
    given.compute("run_id", (name, absent) -> runId);
    given.compute("resource", (name, absent) -> resource);
    given.compute("region", (name, absent) -> region);
    given.compute("account", (name, absent) -> account);
    return given;
  }

  /** The run that was named, else the one that {@code runs exec} wraps, else the only open one. */
  JsonNode find(RunsClient client) throws IOException {
    Map<String, String> filters = given();
    if (filters.isEmpty() && System.getenv("FLEETWATCH_RUN_ID") != null) {
      RunsCommand.ENVIRONMENT.forEach(
          (column, variable) -> filters.compute(column, (name, absent) -> System.getenv(variable)));
    }
    String id = filters.get("run_id");
    if (id == null) {
      filters.put("open", "true");
    }
    List<JsonNode> runs = client.runs(filters);
    if (runs.isEmpty()) {
      throw new UserError(
          (id == null ? "No run is open" : "There is no run " + id)
              + (resource == null ? "" : " on " + resource)
              + ". See `fleetwatch runs list`.");
    }
    if (runs.size() > 1) {
      throw new UserError(
          "Say with --run-id or --resource which run you mean: "
              + runs.stream()
                  .map(run -> run.path("run_id").asText() + " on " + RunsCommand.fleet(run))
                  .collect(joining(", ")));
    }
    return runs.get(0);
  }
}
