package io.fleetwatch.producers.exchanges;

import io.fleetwatch.schemas.tokens.SamplerOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an engine does to the logits on the way to a token, in order.
 *
 * @param steps empty if that is not known
 */
record SamplerChain(List<Step> steps) {
  enum Step {
    ALLOWED_IDS,
    BIAS,
    /** Repetition over prompt and output, then presence and frequency over the output alone. */
    OUTPUT_PENALTIES,
    /** Penalties over tokens that a reply doesn't show, such as a window into the prompt. */
    OTHER_PENALTIES,
    TEMPERATURE,
    MIN_P,
    TOP_K,
    TOP_P
  }

  static SamplerChain of(Step... steps) {
    return new SamplerChain(List.of(steps));
  }

  boolean has(Step step) {
    return steps.contains(step);
  }

  /** Whether the engine is known to accept a setting and then leave it out. */
  boolean skips(Step step) {
    return !steps.isEmpty() && !has(step);
  }

  @Nullable SamplerOrder order() {
    if (steps.isEmpty()) {
      return null;
    }
    List<Step> before = steps.subList(0, steps.indexOf(Step.TEMPERATURE));
    return before.contains(Step.TOP_P) || before.contains(Step.MIN_P)
        ? SamplerOrder.TRUNCATION_FIRST
        : SamplerOrder.TEMPERATURE_FIRST;
  }
}
