package io.fleetwatch.bench.scorecard;

import static io.fleetwatch.simulator.sampling.ReplyFormat.GAUDI_CHAT_IDS;
import static io.fleetwatch.simulator.sampling.ReplyFormat.LLAMACPP_CHAT;
import static io.fleetwatch.simulator.sampling.ReplyFormat.SGLANG_NATIVE;
import static io.fleetwatch.simulator.sampling.ReplyFormat.VLLM_CHAT;
import static io.fleetwatch.simulator.sampling.ReplyFormat.VLLM_COLLECTED;
import static io.fleetwatch.simulator.sampling.SamplerSettings.GREEDY;
import static io.fleetwatch.simulator.sampling.SamplerSettings.at;

import io.fleetwatch.simulator.sampling.Generation;
import io.fleetwatch.simulator.sampling.ReferenceSampler;
import io.fleetwatch.simulator.sampling.ReplyFormat;
import io.fleetwatch.simulator.sampling.SamplerSettings;
import java.util.Set;

/** A way in which a server fails its requests. The last few are known to be out of sight. */
enum TokenLeak {
  GREEDY_SAMPLED(VLLM_CHAT, GREEDY, at(0.7)),
  GREEDY_SAMPLED_ON_SGLANG(SGLANG_NATIVE, GREEDY, at(0.7)),
  GREEDY_SAMPLED_ON_LLAMACPP(LLAMACPP_CHAT, GREEDY, at(0.7)),
  PENALTY_GAINED(VLLM_CHAT, GREEDY, GREEDY.withPenalties(0, 0, 1.05)),
  PRESENCE_LOST(VLLM_COLLECTED, GREEDY.withPenalties(1, 0, 1), GREEDY),
  FREQUENCY_LOST(GAUDI_CHAT_IDS, GREEDY.withPenalties(0, 0.3, 1), GREEDY),
  PRESENCE_SAMPLED_WITHOUT_IDS(VLLM_CHAT, GREEDY.withPenalties(1, 0, 1), at(0.7)),
  REPETITION_SAMPLED(VLLM_COLLECTED, GREEDY.withPenalties(0, 0, 1.05), at(0.7)),
  MASK_LOST(VLLM_COLLECTED, GREEDY.withAllowed(Set.of(1, 2, 3)), GREEDY),
  TOP_K_LOST(VLLM_CHAT, at(1).withTruncation(3, 1, 0), at(1)),
  TOP_P_LOST(VLLM_CHAT, at(0.7).withTruncation(0, 0.8, 0), at(0.7)),
  MIN_P_LOST(VLLM_CHAT, at(1).withTruncation(0, 1, 0.1), at(1)),
  SAMPLED_MADE_GREEDY(VLLM_CHAT, at(1), GREEDY),
  MUCH_TOO_HOT(VLLM_CHAT, at(0.2), at(1)),
  A_LITTLE_TOO_HOT(VLLM_CHAT, at(0.7), at(1)),
  NAN_LOGITS(VLLM_CHAT, GREEDY, GREEDY),
  UNIFORM_LOGITS(SGLANG_NATIVE, at(1), at(1)),
  A_LITTLE_TOO_COLD(VLLM_CHAT, at(1), at(0.7)),
  REPETITION_LOST(VLLM_COLLECTED, GREEDY.withPenalties(0, 0, 1.05), GREEDY),
  REPETITION_SAMPLED_WITHOUT_IDS(VLLM_CHAT, GREEDY.withPenalties(0, 0, 1.05), at(0.7)),
  PENALTY_GAINED_ON_SGLANG(SGLANG_NATIVE, GREEDY, GREEDY.withPenalties(1, 0, 1));

  private static final int GPT2_VOCABULARY = 50_257;

  final ReplyFormat format;

  @SuppressWarnings("ImmutableEnumChecker") // Set.of and Map.of
  final SamplerSettings asked;

  @SuppressWarnings("ImmutableEnumChecker")
  private final SamplerSettings used;

  TokenLeak(ReplyFormat format, SamplerSettings asked, SamplerSettings used) {
    this.format = format;
    this.asked = asked;
    this.used = used;
  }

  boolean isBlindSpot() {
    return compareTo(A_LITTLE_TOO_COLD) >= 0;
  }

  Generation generate(ReferenceSampler sampler, int length) {
    Generation generation = sampler.generate(used, length);
    return switch (this) {
      case NAN_LOGITS -> generation.withEveryLogprob(Double.NaN);
      case UNIFORM_LOGITS -> generation.withEveryLogprob(-Math.log(GPT2_VOCABULARY));
      default -> generation;
    };
  }
}
