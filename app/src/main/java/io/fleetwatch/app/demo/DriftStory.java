package io.fleetwatch.app.demo;

import static java.util.stream.Collectors.joining;

import io.fleetwatch.simulator.llm.LlmQuirks;
import io.fleetwatch.simulator.llm.SimulatedLlm;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Three replicas for a real canary to compare. One has loaded coarser weights, and still gives
 * every greedy request its own best token.
 */
final class DriftStory implements AutoCloseable {
  static final String DEPLOYMENT = "support";
  static final String DRIFTING = "support-2";

  /** About what 4-bit weights do to a small model's logits. */
  private static final double WEIGHT_ERROR = 0.3;

  private final List<SimulatedLlm> servers =
      Stream.of("support-1", DRIFTING, "support-3")
          .map(
              name ->
                  new LlmQuirks()
                      .replica(name)
                      .weightError(name.equals(DRIFTING) ? WEIGHT_ERROR : 0))
          .map(quirks -> new SimulatedLlm("tiny-support", 2, Duration.ofMillis(1), quirks))
          .toList();

  /** Its entry under {@code deployments}. */
  String config() {
    String urls = servers.stream().map(server -> "'" + server.uri() + "'").collect(joining(", "));
    return "{name: %s, engine: vllm, defaults: {}, canary: {urls: [%s], replica_header: X-Replica, every: 1m, requests: 4, prompt_tokens: 50}}"
        .formatted(DEPLOYMENT, urls);
  }

  @Override
  public void close() {
    servers.forEach(SimulatedLlm::close);
  }
}
