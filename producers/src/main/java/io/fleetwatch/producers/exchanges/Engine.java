package io.fleetwatch.producers.exchanges;

import static io.fleetwatch.producers.exchanges.SamplerChain.Step.ALLOWED_IDS;
import static io.fleetwatch.producers.exchanges.SamplerChain.Step.BIAS;
import static io.fleetwatch.producers.exchanges.SamplerChain.Step.MIN_P;
import static io.fleetwatch.producers.exchanges.SamplerChain.Step.OTHER_PENALTIES;
import static io.fleetwatch.producers.exchanges.SamplerChain.Step.OUTPUT_PENALTIES;
import static io.fleetwatch.producers.exchanges.SamplerChain.Step.TEMPERATURE;
import static io.fleetwatch.producers.exchanges.SamplerChain.Step.TOP_K;
import static io.fleetwatch.producers.exchanges.SamplerChain.Step.TOP_P;
import static io.fleetwatch.schemas.tokens.LogprobKind.PROCESSED;
import static io.fleetwatch.schemas.tokens.LogprobKind.RAW;

import io.fleetwatch.schemas.tokens.LogprobKind;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.function.DoublePredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What is known of each LLM server. A new engine is a new constant here. */
public enum Engine {
  VLLM(
      RAW,
      SamplerChain.of(ALLOWED_IDS, BIAS, OUTPUT_PENALTIES, TEMPERATURE, MIN_P, TOP_K, TOP_P),
      t -> t == 0,
      "repetition_penalty",
      Trait.TOP_K_ONE_IS_GREEDY,
      Trait.READS_QUOTED_NUMBERS,
      Trait.RAISES_TINY_TEMPERATURES,
      Trait.CHAT_LISTS_EMITTED_FIRST,
      Trait.GRAMMAR_IS_IN_LOGPROBS,
      Trait.IGNORE_EOS_BANS_NOTHING,
      Trait.RETURNS_TOKEN_IDS,
      Trait.DRAWS_AFRESH),
  SGLANG(
      PROCESSED,
      SamplerChain.of(OTHER_PENALTIES, BIAS, TEMPERATURE, TOP_K, TOP_P, MIN_P),
      t -> t >= 0 && t < 1e-6,
      "repetition_penalty",
      Trait.TOP_K_ONE_IS_GREEDY,
      Trait.READS_QUOTED_NUMBERS,
      Trait.CHUNKS_REPEAT_FIRST_LIST,
      Trait.IGNORE_EOS_BANS_NOTHING),
  TGI(
      PROCESSED,
      SamplerChain.of(BIAS, OTHER_PENALTIES, TEMPERATURE, TOP_K, TOP_P),
      t -> t == 0,
      "repetition_penalty",
      Trait.TOP_P_OVERRIDES_GREEDY,
      Trait.DROPS_EXTRA_SETTINGS,
      Trait.NO_COMPLETIONS_LOGPROBS),
  LLAMACPP(
      RAW,
      SamplerChain.of(BIAS, OTHER_PENALTIES, TOP_K, TOP_P, MIN_P, TEMPERATURE),
      t -> t <= 0,
      "repeat_penalty",
      Trait.TOP_K_ONE_IS_GREEDY,
      Trait.ZERO_IS_A_PLACEHOLDER,
      Trait.DRY_PENALTY,
      Trait.NO_LOGPROBS_WITH_STREAMED_TOOLS,
      Trait.NO_RESPONSES_LOGPROBS,
      Trait.OMITS_ABSENT_LOGPROBS),
  /** Its two runners differ in order. This one is llama.cpp's, which rules out less. */
  OLLAMA(
      RAW,
      SamplerChain.of(OTHER_PENALTIES, TOP_K, TOP_P, MIN_P, TEMPERATURE),
      t -> t == 0,
      "repeat_penalty",
      Trait.PENALISES_BY_DEFAULT,
      Trait.DROPS_EXTRA_SETTINGS,
      Trait.NO_COMPLETIONS_LOGPROBS,
      Trait.OMITS_ABSENT_LOGPROBS),
  /** OpenAI, or any compatible server that has no profile of its own, and so may be SGLang. */
  OPENAI(RAW, SamplerChain.of(), t -> t == 0, "repetition_penalty", Trait.CHUNKS_REPEAT_FIRST_LIST),
  /** vLLM with the plugin for Intel Gaudi, which has a model runner of its own. */
  VLLM_GAUDI(
      RAW,
      SamplerChain.of(ALLOWED_IDS, OUTPUT_PENALTIES, TEMPERATURE, TOP_K, TOP_P),
      t -> t == 0,
      "repetition_penalty",
      Trait.TOP_K_ONE_IS_GREEDY,
      Trait.READS_QUOTED_NUMBERS,
      Trait.RAISES_TINY_TEMPERATURES,
      Trait.CHAT_LISTS_EMITTED_FIRST,
      Trait.GRAMMAR_IS_IN_LOGPROBS,
      Trait.IGNORE_EOS_BANS_NOTHING,
      Trait.RETURNS_TOKEN_IDS,
      Trait.DRAWS_AFRESH,
      Trait.IGNORES_LOGPROBS_MODE);

  /** The ways in which a server departs from the plain reading of OpenAI's API. */
  public enum Trait {
    TOP_K_ONE_IS_GREEDY,
    /** It takes "0" for 0, where others refuse the request or fall back on their default. */
    READS_QUOTED_NUMBERS,
    /** A temperature between 0 and 0.01 becomes 0.01. */
    RAISES_TINY_TEMPERATURES,
    /** Temperature 0 with {@code top_p} below 1 samples at temperature 1. */
    TOP_P_OVERRIDES_GREEDY,
    /** OpenAI-shaped routes ignore {@code top_k}, {@code min_p} and the repetition penalty. */
    DROPS_EXTRA_SETTINGS,
    /** A repetition penalty applies unless something turns it off. */
    PENALISES_BY_DEFAULT,
    /** It has the DRY repetition penalty, which its command line can turn on. */
    DRY_PENALTY,
    /** Raw logprobs are taken after the grammar's mask. */
    GRAMMAR_IS_IN_LOGPROBS,
    /** {@code ignore_eos} generates past the end token instead of forbidding it. */
    IGNORE_EOS_BANS_NOTHING,
    /** Chat and Responses lists start with the emitted token, so a list of one is blind. */
    CHAT_LISTS_EMITTED_FIRST,
    /** Streamed chat gives every token of a chunk the first token's list. */
    CHUNKS_REPEAT_FIRST_LIST,
    /** A speculated token has logprob 0 and an empty list. */
    ZERO_IS_A_PLACEHOLDER,
    NO_COMPLETIONS_LOGPROBS,
    NO_RESPONSES_LOGPROBS,
    NO_LOGPROBS_WITH_STREAMED_TOOLS,
    /** A choice without logprobs has no {@code logprobs} member, where others have a null. */
    OMITS_ABSENT_LOGPROBS,
    /** No setting of the server makes requests without a seed share their random numbers. */
    DRAWS_AFRESH,
    /** Its logprobs are raw, whatever the server was started with. */
    IGNORES_LOGPROBS_MODE,
    /** It takes {@code return_token_ids} and {@code return_tokens_as_token_ids}. */
    RETURNS_TOKEN_IDS
  }

  private final LogprobKind logprobs;

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  private final SamplerChain chain;

  @SuppressWarnings("ImmutableEnumChecker") // The lambdas above capture nothing.
  private final DoublePredicate greedyAt;

  private final String repetitionPenalty;

  @SuppressWarnings("ImmutableEnumChecker") // Set.of
  private final Set<Trait> traits;

  Engine(
      LogprobKind logprobs,
      SamplerChain chain,
      DoublePredicate greedyAt,
      String repetitionPenalty,
      Trait... traits) {
    this.logprobs = logprobs;
    this.chain = chain;
    this.greedyAt = greedyAt;
    this.repetitionPenalty = repetitionPenalty;
    this.traits = Set.of(traits);
  }

  /**
   * The engine that configuration and files call {@code name}.
   *
   * @throws IllegalArgumentException with the choices, if there is none
   */
  public static Engine named(String name) {
    String word = name.strip().toLowerCase(Locale.ROOT).replaceAll("[._-]", "");
    for (Engine engine : values()) {
      if (engine.word().replace("-", "").equals(word)) {
        return engine;
      }
    }
    throw new IllegalArgumentException(
        "unknown engine \"%s\"; use one of %s".formatted(Json.shortened(name, 40), choices()));
  }

  /** The engines' names, for a message. */
  public static String choices() {
    return Arrays.stream(values()).map(Engine::word).collect(Collectors.joining(", "));
  }

  public String word() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** What its logprobs are, unless the server was started otherwise. */
  public LogprobKind logprobs() {
    return logprobs;
  }

  /** Its name for the repetition penalty. All engines say {@code top_k} and {@code min_p}. */
  public String repetitionPenalty() {
    return repetitionPenalty;
  }

  /** Whether asking for logprobs on this request is known to fail or to give none. */
  public boolean refusesLogprobs(ExchangeRequest request) {
    return (has(Trait.NO_COMPLETIONS_LOGPROBS) && request.api() == ApiShape.COMPLETIONS)
        || (has(Trait.NO_RESPONSES_LOGPROBS) && request.api() == ApiShape.RESPONSES)
        || (has(Trait.NO_LOGPROBS_WITH_STREAMED_TOOLS) && request.streams() && request.hasTools());
  }

  SamplerChain chain() {
    return chain;
  }

  boolean isGreedyAt(double temperature) {
    return greedyAt.test(temperature);
  }

  /**
   * This engine, or for a server only known to be compatible, the one that its reply gives away.
   */
  Engine seenAs(ApiShape api, @Nullable String fingerprint) {
    if (this != OPENAI) {
      return this;
    }
    return switch (api) {
      case SGLANG_NATIVE -> SGLANG;
      case TGI_NATIVE -> TGI;
      case LLAMACPP_NATIVE -> LLAMACPP;
      case OLLAMA_NATIVE -> OLLAMA;
      case CHAT, COMPLETIONS, RESPONSES -> byFingerprint(fingerprint);
    };
  }

  private static Engine byFingerprint(@Nullable String fingerprint) {
    if (fingerprint != null && fingerprint.startsWith("vllm-")) {
      return VLLM;
    }
    return "fp_ollama".equals(fingerprint) ? OLLAMA : OPENAI;
  }
}
