package io.fleetwatch.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.UserError;
import io.fleetwatch.app.runs.RunsClient;
import io.fleetwatch.app.text.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Describes a run that is about to start. */
final class NewRun {
  @Mixin private RunChoice choice = new RunChoice();

  @Option(
      names = "--study",
      paramLabel = "NAME",
      description = "The study that the run is a trial of.")
  private @Nullable String study;

  @Option(
      names = "--config",
      paramLabel = "NAME",
      description = "The scaling configuration under test. Here it is a name, not a file.")
  private @Nullable String config;

  @Option(
      names = "--family",
      paramLabel = "NAME",
      description = "Its family. Default: its own name.")
  private @Nullable String family;

  @Option(names = "--mix", paramLabel = "NAME", description = "The traffic mix.")
  private @Nullable String mix;

  @Option(
      names = "--price-per-hour",
      paramLabel = "PRICE",
      description = "Of one instance. Default: 1.")
  private @Nullable Double price;

  @Option(
      names = "--load-threshold",
      paramLabel = "VALUE",
      description = "Load above this is the onset, if no spike is marked.")
  private @Nullable Double loadThreshold;

  @Option(
      names = "--slo",
      paramLabel = "DURATION",
      description = "Latency above this breaches the SLO.")
  private @Nullable Duration slo;

  @Mixin private LimitOptions limits = new LimitOptions();

  /** Starts it, and returns the columns that identify it. */
  Map<String, String> start(RunsClient client, @Nullable String at) throws IOException {
    Map<String, String> names = choice.given();
    if (!names.containsKey("resource")) {
      throw new UserError("Name the run's fleet with --resource.");
    }
    String label = (config == null ? "run" : config) + (mix == null ? "" : "-" + mix);
    names.computeIfAbsent(
        "run_id", absent -> label + "-" + UUID.randomUUID().toString().substring(0, 8));
    ObjectNode row = JsonNodeFactory.instance.objectNode();
    names.forEach(row::put);
    row.put("study", study)
        .put("config", config)
        .put("family", family)
        .put("mix", mix)
        .put("price_per_hour", price)
        .put("load_threshold", loadThreshold)
        .put("slo_seconds", slo == null ? null : slo.toMillis() / 1000.0)
        .put("max_lag_seconds", limits.maxLagSeconds())
        .put("max_breach_percent", limits.maxBreachPercent())
        .put("cost_weight", limits.costWeight())
        .put("external_scaler", limits.externalScaler())
        .put("start", at == null ? Instant.now().toString() : at);
    client.postRow("runs", row);
    return names;
  }

  /** Says that a run has started, and returns it as the service now has it. */
  static JsonNode announce(RunsClient client, Map<String, String> names, PrintWriter err)
      throws IOException {
    String id = names.get("run_id");
    JsonNode run =
        client.runs(names).stream()
            .findFirst()
            .orElseThrow(() -> new IOException("Run " + id + " was accepted, but is not listed"));
    err.println(
        Terminal.text(
            "Started run %s on %s. %s".formatted(id, RunsCommand.fleet(run), policy(run))));
    return run;
  }

  /** Shown so that a misspelt resource, or a policy change not yet polled, is noticed now. */
  private static String policy(JsonNode run) {
    if (!run.path("polled").asBoolean()) {
      return "No counts have been seen for this fleet: check the id, or post its capacity.";
    }
    JsonNode name = run.path("policy").path("name");
    return name.isTextual() ? "Its policy is " + name.asText() + "." : "Its policy is not known.";
  }
}
