package io.fleetwatch.producers.probe;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How much load one probe of one target may make.
 *
 * @param model null for the first that the server lists
 * @param quietRequests greedy requests sent one at a time
 * @param requests greedy requests sent beside sampled ones
 * @param concurrency requests in flight then, half of them greedy
 * @param promptTokens the length of those greedy requests' prompts
 * @param maxTokens the most that any request generates
 * @param timeLimit for the whole probe
 * @param seed fixes the prompts
 */
public record Plan(
    @Nullable String model,
    int quietRequests,
    int requests,
    int concurrency,
    int promptTokens,
    int maxTokens,
    Duration timeLimit,
    long seed,
    Depth depth) {
  /**
   * How far a probe goes beyond the steady load.
   *
   * @param waves how many staged waves it sends
   * @param experiments whether it spends requests on truncation defaults and on naming a leak
   * @param allowSampled the user's word that an engine which sampling can crash is safe from that
   */
  public record Depth(int waves, boolean experiments, boolean allowSampled) {}

  public static final int DEFAULT_WAVES = 16;
  public static final int MAX_WAVES = 10_000;
  public static final int MAX_REQUESTS = 100_000;
  public static final int MAX_CONCURRENCY = 256;
  public static final int MAX_PROMPT_TOKENS = 1_000_000;
  public static final int MAX_TOKENS = 4_096;

  /** Longer than the 2,048 tokens that vLLM and llama.cpp often prefill in one step. */
  public static final int DEFAULT_PROMPT_TOKENS = 2_500;

  public Plan withModel(@Nullable String other) {
    return new Plan(
        other,
        quietRequests,
        requests,
        concurrency,
        promptTokens,
        maxTokens,
        timeLimit,
        seed,
        depth);
  }

  public Plan withSeed(long other) {
    return new Plan(
        model,
        quietRequests,
        requests,
        concurrency,
        promptTokens,
        maxTokens,
        timeLimit,
        other,
        depth);
  }

  public Plan withTimeLimit(Duration other) {
    return new Plan(
        model, quietRequests, requests, concurrency, promptTokens, maxTokens, other, seed, depth);
  }
}
