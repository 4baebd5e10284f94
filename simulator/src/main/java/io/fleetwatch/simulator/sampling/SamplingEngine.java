package io.fleetwatch.simulator.sampling;

import java.util.List;

/** Each engine's order of operations, as its source has it. */
public enum SamplingEngine {
  VLLM(
      false,
      Stage.MASK,
      Stage.BIAS,
      Stage.MIN_TOKENS,
      Stage.PENALTIES,
      Stage.TEMPERATURE,
      Stage.MIN_P,
      Stage.TOP_K,
      Stage.TOP_P),
  VLLM_GAUDI(false, Stage.MASK, Stage.PENALTIES, Stage.TEMPERATURE, Stage.TOP_K, Stage.TOP_P),
  SGLANG(
      true,
      Stage.PENALTIES,
      Stage.MIN_TOKENS,
      Stage.BIAS,
      Stage.TEMPERATURE,
      Stage.TOP_K,
      Stage.TOP_P,
      Stage.MIN_P),
  TGI(true, Stage.PENALTIES, Stage.TEMPERATURE, Stage.TOP_K, Stage.TOP_P),
  LLAMACPP(
      false,
      Stage.BIAS,
      Stage.WINDOW_PENALTIES,
      Stage.TOP_K,
      Stage.TOP_P,
      Stage.MIN_P,
      Stage.TEMPERATURE),
  /** Ollama's own runner. Its other one is llama.cpp. */
  OLLAMA(false, Stage.WINDOW_PENALTIES, Stage.TOP_K, Stage.TEMPERATURE, Stage.TOP_P, Stage.MIN_P);

  enum Stage {
    MASK,
    BIAS,
    MIN_TOKENS,
    /** Repetition over prompt and output; presence and frequency over the output. */
    PENALTIES,
    /** All three over the latest 64 tokens of prompt and output. */
    WINDOW_PENALTIES,
    TEMPERATURE,
    MIN_P,
    TOP_K,
    TOP_P
  }

  /** Whether its logprobs are taken after the temperature, and not before everything. */
  final boolean reportsTempered;

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  final List<Stage> stages;

  SamplingEngine(boolean reportsTempered, Stage... stages) {
    this.reportsTempered = reportsTempered;
    this.stages = List.of(stages);
  }
}
