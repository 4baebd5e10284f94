package io.fleetwatch.app.real.probe;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.simulator.llm.LlmQuirks;
import io.fleetwatch.simulator.llm.LlmQuirks.Fault;
import io.fleetwatch.simulator.llm.SimulatedLlm;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The probe, with its default flags, on twenty seeded servers of each kind. */
class StaleBatchIT {
  private static final int RUNS = 20;

  /** A run mostly waits for its server's steps. */
  private static final int AT_ONCE = 4;

  @TempDir private Path folder;

  @ParameterizedTest
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  @CsvSource({
    "2048, STALE_ROWS, fail temperature",
    "8192, STALE_ROWS, fail temperature",
    "2048, NONE, pass",
    "8192, NONE, pass"
  })
  void everyRunIsRight(int stepBudget, Fault fault, String expected) throws Exception {
    List<Callable<String>> runs = new ArrayList<>();
    for (int n = 1; n <= RUNS; n++) {
      int seed = n;
      runs.add(
          () -> probe(new LlmQuirks().owner("vllm").stepBudget(stepBudget).fault(fault), seed));
    }
    List<String> findings = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
    try {
      for (Future<String> run : threads.invokeAll(runs)) {
        findings.add(run.get());
      }
    } finally {
      threads.shutdownNow();
    }

    assertThat(findings).hasSize(RUNS).containsOnly(expected);
  }

  /** The verdict, and each setting that is named as leaking. */
  private String probe(LlmQuirks quirks, int seed) {
    try (SimulatedLlm server = new SimulatedLlm("sim", seed, Duration.ofMillis(1), quirks)) {
      JsonNode result =
          Cli.run(
                  "probe",
                  "--url",
                  server.uri(),
                  "--seed",
                  seed,
                  "--json",
                  "--save-wave",
                  folder.resolve(seed + ".json"))
              .jsonLines()
              .get(0);
      List<String> settings =
          result.path("leak").findValuesAsText("setting").stream().distinct().toList();
      return (result.path("verdict").asText() + " " + String.join(" ", settings)).strip();
    }
  }
}
