package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.POJONode;
import io.fleetwatch.producers.exchanges.Engine.Trait;
import io.fleetwatch.producers.exchanges.SamplerChain.Step;
import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Reason;
import io.fleetwatch.schemas.tokens.Sampling;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Works out how an exchange should have been sampled. The request outranks the server's echo, since
 * an echo that contradicts it is the very fault we look for; the echo outranks declared defaults.
 */
final class Settings {
  private static final double LEAST_TEMPERATURE = 0.01;
  private static final double MAX_PENALTY = 100;
  private static final int MAX_FIELD_NAME = 64;
  private static final Set<String> EXTRA_SETTINGS =
      RequestFields.words("top_k min_p repetition_penalty repeat_penalty");
  private static final Set<String> SAMPLERS =
      RequestFields.words("temperature top_k top_p min_p do_sample");

  /**
   * What the response has shown so far.
   *
   * @param echo the settings that the server says it used
   * @param logprobs what the values are, where they give that away
   */
  record Evidence(
      ApiShape api, @Nullable String fingerprint, JsonNode echo, @Nullable LogprobKind logprobs) {
    static Evidence none(ApiShape api) {
      return new Evidence(api, null, MissingNode.getInstance(), null);
    }
  }

  private final Map<String, JsonNode> values = new TreeMap<>();
  private final Engine engine;
  private final ApiShape api;
  private final LogprobKind logprobs;
  private final LogitBias bias;
  private final Sampling sampling;
  private final @Nullable Adjustments adjustments;

  Settings(DeploymentProfile profile, ExchangeRequest request, Evidence evidence) {
    api = evidence.api();
    engine = profile.engine().seenAs(api, evidence.fingerprint());
    if (profile.defaults() != null) {
      profile.defaults().forEach((name, value) -> declare(name, tree(value)));
    }
    for (Map.Entry<String, JsonNode> echoed : evidence.echo().properties()) {
      if (RequestFields.KNOWN.contains(echoed.getKey())) {
        put(echoed.getKey(), echoed.getValue());
      }
    }
    state(request.fields());
    logprobs = kind(profile, evidence);
    boolean processed = logprobs == LogprobKind.PROCESSED;
    bias = LogitBias.of(processed ? MissingNode.getInstance() : value("logit_bias"));
    sampling = new Sampling();
    sampling.setLogprobs(logprobs);
    resolveSampler();
    sampling.setPenalties(penalties());
    sampling.setExcuse(excuse(profile.harmless()));
    sampling.setJudgedFrom(processed ? 0 : minTokens());
    sampling.setBiasRange(bias.range());
    sampling.setOrder(engine.chain().order());
    sampling.setChosenLists(!RequestFields.isOff(value("logprob_token_ids")));
    sampling.setFreshDraws(
        engine.has(Trait.DRAWS_AFRESH)
            && !values.containsKey("seed")
            && RequestFields.isOff(value("watermarking")));
    adjustments = adjustments(profile.harmless(), request);
  }

  /** Null unless these are all that excuses the request's tokens, and they can be followed. */
  @Nullable Adjustments adjustments() {
    return adjustments;
  }

  /** An engine that skips the bias today may apply it tomorrow, so either must be lawful. */
  boolean biasIsExact() {
    return bias.complete() && !engine.chain().skips(Step.BIAS);
  }

  Engine engine() {
    return engine;
  }

  LogitBias bias() {
    return bias;
  }

  Sampling sampling() {
    return sampling;
  }

  private static JsonNode tree(Object value) {
    return value instanceof JsonNode tree ? tree : Mapper.INSTANCE.valueToTree(value);
  }

  /** Loaded only for defaults that come as plain Java values. */
  private static final class Mapper {
    static final ObjectMapper INSTANCE = new ObjectMapper();
  }

  private void declare(String name, JsonNode value) {
    boolean renamed = engine != Engine.OPENAI && RequestFields.REPETITION_PENALTIES.contains(name);
    put(renamed ? engine.repetitionPenalty() : name, value);
  }

  /** Takes the request's fields, but for those that the server ignores where they stand. */
  private void state(JsonNode request) {
    String nest =
        switch (api) {
          case SGLANG_NATIVE -> "sampling_params";
          case TGI_NATIVE -> "parameters";
          case OLLAMA_NATIVE -> "options";
          case CHAT, COMPLETIONS, RESPONSES, LLAMACPP_NATIVE -> null;
        };
    boolean dropsExtras = api.isOpenAiShaped() && engine.has(Trait.DROPS_EXTRA_SETTINGS);
    for (Map.Entry<String, JsonNode> field : request.properties()) {
      String name = field.getKey();
      boolean ignored =
          nest == null
              ? dropsExtras && EXTRA_SETTINGS.contains(name)
              : name.equals(nest) || SAMPLERS.contains(name) || EXTRA_SETTINGS.contains(name);
      if (!ignored) {
        put(name, field.getValue());
      }
    }
    if (nest != null) {
      stateNested(nest, request.path(nest));
    }
  }

  /** A batch may give each prompt its own settings. Those are only followed if they all agree. */
  private void stateNested(String name, JsonNode nested) {
    JsonNode settings = nested.isArray() ? nested.path(0) : nested;
    if (nested.isArray() && !nested.valueStream().allMatch(settings::equals)) {
      put(name, nested);
    } else {
      settings.properties().forEach(field -> put(field.getKey(), field.getValue()));
    }
  }

  private void put(String name, JsonNode value) {
    double quoted =
        value.isTextual() && engine.has(Trait.READS_QUOTED_NUMBERS)
            ? Json.number(value.asText())
            : Double.NaN;
    if (!value.isNull()) {
      values.put(
          name, Double.isNaN(quoted) || !isNumeric(name) ? value : DoubleNode.valueOf(quoted));
    }
  }

  private static boolean isNumeric(String name) {
    return SAMPLERS.contains(name) || RequestFields.PENALTIES.contains(name);
  }

  private JsonNode value(String name) {
    return values.getOrDefault(name, MissingNode.getInstance());
  }

  private @Nullable Double number(String name) {
    JsonNode value = value(name);
    return value.isNumber() && Double.isFinite(value.asDouble()) ? value.asDouble() : null;
  }

  private LogprobKind kind(DeploymentProfile profile, Evidence evidence) {
    if (evidence.logprobs() != null) {
      return evidence.logprobs();
    }
    return profile.logprobs() != null && !engine.has(Trait.IGNORES_LOGPROBS_MODE)
        ? profile.logprobs()
        : engine.logprobs();
  }

  private void resolveSampler() {
    Double temperature = number("temperature");
    Double topK = number("top_k");
    Double topP = number("top_p");
    Double minP = number("min_p");
    boolean greedy;
    if (api == ApiShape.TGI_NATIVE) {
      greedy = RequestFields.isOff(value("do_sample")) && !hasWarper();
    } else {
      greedy = temperature != null && engine.isGreedyAt(temperature);
      if (greedy && engine.has(Trait.TOP_P_OVERRIDES_GREEDY) && topP != null && topP < 1) {
        greedy = false;
        temperature = 1.0;
      }
      greedy |= engine.has(Trait.TOP_K_ONE_IS_GREEDY) && topK != null && topK == 1;
    }
    if (temperature != null && temperature > 0 && engine.has(Trait.RAISES_TINY_TEMPERATURES)) {
      temperature = Math.max(temperature, LEAST_TEMPERATURE);
    }
    // llama.cpp keeps min_keep tokens whatever top_p and min_p say.
    boolean keepsMore = value("min_keep").asInt() > 1;
    sampling.setGreedy(greedy);
    sampling.setTemperature(temperature == null ? null : Math.max(0, temperature));
    sampling.setTopK(topK == null ? null : (int) Math.max(0, Math.ceil(topK)));
    sampling.setTopP(topP == null || topP <= 0 || keepsMore ? null : Math.min(topP, 1));
    boolean minPInDoubt =
        keepsMore || (minP != null && minP > 0 && engine.chain().skips(Step.MIN_P));
    sampling.setMinP(minP == null || minP > 1 || minPInDoubt ? null : Math.max(minP, 0));
  }

  /** TGI samples as soon as a setting would reshape the distribution; LMI at any temperature. */
  private boolean hasWarper() {
    double temperature = value("temperature").asDouble(0);
    return (temperature != 0 && (temperature != 1 || engine != Engine.TGI))
        || value("top_k").asDouble(0) > 0
        || value("top_p").asDouble(1) < 1
        || value("typical_p").asDouble(1) < 1;
  }

  private Map<String, Double> penalties() {
    Map<String, Double> penalties = new HashMap<>();
    for (String name : RequestFields.PENALTIES) {
      Double penalty = number(name);
      if (penalty != null && RequestFields.excuse(name, value(name)) != null) {
        penalties.put(name, penalty);
      }
    }
    return penalties;
  }

  private int minTokens() {
    double least = 0;
    for (String name : RequestFields.MIN_TOKENS) {
      least = Math.max(least, value(name).asDouble(0));
    }
    return (int) least;
  }

  /** A known cause is named before an unknown field, which an operator might be asked to clear. */
  private @Nullable String excuse(Set<String> harmless) {
    String unknown = null;
    for (Map.Entry<String, JsonNode> field : values.entrySet()) {
      String name = field.getKey();
      Reason reason = harmless.contains(name) ? null : RequestFields.excuse(name, field.getValue());
      if (reason == null || isInLogprobs(name, reason)) {
        continue;
      }
      if (reason != Reason.UNKNOWN_FIELD) {
        return reason.word();
      }
      if (unknown == null) {
        unknown = reason.word() + ":" + Json.shortened(name, MAX_FIELD_NAME);
      }
    }
    boolean assumesPenalty =
        engine.has(Trait.PENALISES_BY_DEFAULT)
            && !values.containsKey(engine.repetitionPenalty())
            && logprobs != LogprobKind.PROCESSED;
    return assumesPenalty ? Reason.PENALTY.word() : unknown;
  }

  private @Nullable Adjustments adjustments(Set<String> harmless, ExchangeRequest request) {
    // A Responses reply may join several generations, each with counts of its own.
    if (sampling.getExcuse() == null
        || logprobs != LogprobKind.RAW
        || api == ApiShape.RESPONSES
        || !engine.chain().has(Step.OUTPUT_PENALTIES)) {
      return null;
    }
    Set<String> others = new HashSet<>(harmless);
    others.addAll(Adjustments.FIELDS);
    Double presence = penalty("presence_penalty", 0, harmless);
    Double frequency = penalty("frequency_penalty", 0, harmless);
    Double repetition = penalty("repetition_penalty", 1, harmless);
    JsonNode mask = value(RequestFields.ALLOWED_IDS);
    IdSet allowed =
        mask instanceof POJONode node && node.getPojo() instanceof IdSet ids ? ids : null;
    if (excuse(others) != null
        || presence == null
        || frequency == null
        || repetition == null
        || (allowed == null && !RequestFields.isOff(mask))) {
      return null;
    }
    boolean stated =
        (presence == 0 || request.fields().has("presence_penalty"))
            && (frequency == 0 || request.fields().has("frequency_penalty"));
    return new Adjustments(presence, frequency, stated, repetition, allowed, bias, biasIsExact());
  }

  /** Null for a value that no server would take. */
  private @Nullable Double penalty(String name, double neutral, Set<String> harmless) {
    if (!values.containsKey(name) || harmless.contains(name)) {
      return neutral;
    }
    Double penalty = number(name);
    return penalty != null && Math.abs(penalty) <= MAX_PENALTY ? penalty : null;
  }

  private boolean isInLogprobs(String name, Reason reason) {
    return (logprobs == LogprobKind.PROCESSED && !RequestFields.CHOOSERS.contains(name))
        || (reason == Reason.GRAMMAR && engine.has(Trait.GRAMMAR_IS_IN_LOGPROBS))
        || (name.equals("ignore_eos") && engine.has(Trait.IGNORE_EOS_BANS_NOTHING));
  }
}
