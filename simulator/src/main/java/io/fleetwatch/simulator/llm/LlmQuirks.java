package io.fleetwatch.simulator.llm;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How a {@link SimulatedLlm} is built and what is wrong with it. Set it all before the start. */
public final class LlmQuirks {
  /** A fault of the last rank's batch, or of the model. */
  public enum Fault {
    NONE,
    /** Rows that change places keep each other's settings until a request joins or leaves. */
    STALE_ROWS,
    /** A row that moves leaves its {@code allowed_token_ids} behind, for the next to join. */
    STALE_MASK,
    /** Every token is equally unlikely, as after NaN logits are zeroed. */
    FLAT_LOGITS,
    /** The model all but always says its last word again. */
    STUCK
  }

  /** Faster than any real server, which makes a prefill harder for a client to aim at. */
  private static final Duration PREFILL_PER_TOKEN = Duration.ofNanos(8_000);

  Fault fault = Fault.NONE;
  int stepBudget = Integer.MAX_VALUE;
  Duration prefillPerToken = Duration.ZERO;
  int context = Integer.MAX_VALUE;
  int ranks = 1;
  double weightError;
  String template = "";
  String fingerprint = "simulated";
  @Nullable String owner;
  @Nullable String replica;
  Map<String, Object> defaults = Map.of();
  Set<String> ignored = Set.of();

  public LlmQuirks fault(Fault planted) {
    fault = planted;
    return this;
  }

  /** The most tokens in one step. Longer prompts are prefilled in chunks, which take time. */
  public LlmQuirks stepBudget(int tokens) {
    stepBudget = tokens;
    prefillPerToken = PREFILL_PER_TOKEN;
    return this;
  }

  public LlmQuirks context(int tokens) {
    context = tokens;
    return this;
  }

  /** Data-parallel ranks, each with a batch. Requests that pin none take them in turn. */
  public LlmQuirks ranks(int count) {
    ranks = count;
    return this;
  }

  /** The standard deviation of a fixed error in every logit, as quantisation makes. */
  public LlmQuirks weightError(double deviation) {
    weightError = deviation;
    return this;
  }

  /** Words that the server puts before every prompt. */
  public LlmQuirks template(String words) {
    template = words;
    return this;
  }

  public LlmQuirks fingerprint(String text) {
    fingerprint = text;
    return this;
  }

  /** The name that it gives in each reply's {@code X-Replica} header. */
  public LlmQuirks replica(String name) {
    replica = name;
    return this;
  }

  /** The engine that its list of models gives away. */
  public LlmQuirks owner(String engine) {
    owner = engine;
    return this;
  }

  /** Request fields that it fills in when a request is silent. */
  public LlmQuirks defaults(Map<String, Object> fields) {
    defaults = fields;
    return this;
  }

  /** Request fields that it takes and does not apply. */
  public LlmQuirks ignoring(String... fields) {
    ignored = Set.of(fields);
    return this;
  }
}
