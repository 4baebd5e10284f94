package io.fleetwatch.producers.probe;

import static io.fleetwatch.producers.probe.Question.TEMPERATURE;

import io.fleetwatch.producers.exchanges.Engine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Which sampling settings a probe may state. One that a server ignores would accuse it falsely. */
final class Dialect {
  static final String SPELL_IDS = "return_tokens_as_token_ids";
  static final String IGNORE_EOS = "ignore_eos";

  /** Ids this low are in every vocabulary, and past its usual end tokens. */
  private static final List<Integer> ALLOWED_IDS = IntStream.range(32, 48).boxed().toList();

  private static final Map<String, Integer> BIAS = Map.of("40", 20, "41", 20, "42", 20);

  /** A string has no set length, so the reply can go on for as long as its neighbours. */
  private static final Map<String, Object> SCHEMA =
      Map.of(
          "type",
          "json_schema",
          "json_schema",
          Map.of(
              "name",
              "story",
              "schema",
              Map.of(
                  "type",
                  "object",
                  "properties",
                  Map.of("story", Map.of("type", "string")),
                  "required",
                  List.of("story"),
                  "additionalProperties",
                  false)));

  private Dialect() {}

  /** Sets of penalties at their neutral values, fullest first. A server may refuse any of them. */
  static List<Map<String, Double>> neutralPenalties(Engine engine) {
    Map<String, Double> standard = new LinkedHashMap<>();
    standard.put("presence_penalty", 0.0);
    standard.put("frequency_penalty", 0.0);
    if (engine.has(Engine.Trait.DROPS_EXTRA_SETTINGS)) {
      return List.of(standard);
    }
    Map<String, Double> own = new LinkedHashMap<>(standard);
    own.put(engine.repetitionPenalty(), 1.0);
    if (engine.has(Engine.Trait.DRY_PENALTY)) {
      own.put("dry_multiplier", 0.0);
    }
    if (engine != Engine.OPENAI) {
      return List.of(own, standard);
    }
    Map<String, Double> everySpelling = new LinkedHashMap<>(own);
    Arrays.stream(Engine.values()).forEach(any -> everySpelling.put(any.repetitionPenalty(), 1.0));
    return List.of(everySpelling, own, standard);
  }

  /** The truncation settings that the server may apply, at the values that turn them off. */
  static Map<String, Number> neutralTruncation(Engine engine) {
    return engine.has(Engine.Trait.DROPS_EXTRA_SETTINGS)
        ? Map.of("top_p", 1.0)
        : Map.of("top_k", -1, "top_p", 1.0, "min_p", 0.0);
  }

  /**
   * The kinds of sampled request, given the penalties that the server takes. Each sets one thing so
   * sharply that a single request shows whether the server applies it.
   */
  static List<Neighbour> neighbours(Engine engine, Map<String, Double> neutral) {
    List<Neighbour> all = new ArrayList<>(List.of(Neighbour.HOT));
    if (engine != Engine.OPENAI && !engine.has(Engine.Trait.DROPS_EXTRA_SETTINGS)) {
      // With all three truncation settings stated, a collapse to greedy can be told too.
      all.add(new Neighbour(TEMPERATURE, truncated(1.0, 40, 0.0)));
      all.add(new Neighbour("top_k", truncated(1.5, 2, 0.0)));
      all.add(new Neighbour("min_p", truncated(1.0, 40, 0.4)));
    }
    // An unknown server's lists may be renormalised already, which top_p's rule would hold against
    // it.
    if (engine != Engine.OPENAI) {
      all.add(warm("top_p", Map.of("top_p", 0.5)));
    }
    all.add(new Neighbour(TEMPERATURE, Map.of(TEMPERATURE, 0.2)));
    if (!neutral.isEmpty()) {
      Map<String, Object> penalties = new LinkedHashMap<>();
      neutral.forEach((field, off) -> penalties.put(field, off == 0 ? 0.8 : 1.3));
      all.add(warm(Neighbour.PENALTIES, penalties));
    }
    all.add(warm(Neighbour.BIAS, Map.of(Neighbour.BIAS, BIAS)));
    if (isVllm(engine) || engine == Engine.OPENAI) {
      all.add(
          warm(Neighbour.ALLOWED_IDS, Map.of(Neighbour.ALLOWED_IDS, ALLOWED_IDS, SPELL_IDS, true)));
    }
    all.add(warm(Neighbour.SCHEMA, Map.of(Neighbour.SCHEMA, SCHEMA)));
    return all;
  }

  /** Keeps a request going past its end token, since one that leaves would heal a stale row. */
  static Map<String, Object> lasting(Engine engine) {
    return engine.has(Engine.Trait.IGNORE_EOS_BANS_NOTHING) ? Map.of(IGNORE_EOS, true) : Map.of();
  }

  /** With speculative decoding, which it does not announce, one sampled request stops it. */
  static boolean mayCrashOnSampling(Engine engine) {
    return engine == Engine.VLLM_GAUDI;
  }

  static boolean isVllm(Engine engine) {
    return engine == Engine.VLLM || engine == Engine.VLLM_GAUDI;
  }

  private static Map<String, Object> truncated(double temperature, int topK, double minP) {
    return Map.of(TEMPERATURE, temperature, "top_k", topK, "top_p", 1.0, "min_p", minP);
  }

  private static Neighbour warm(String setting, Map<String, Object> fields) {
    Map<String, Object> all = new LinkedHashMap<>(Map.of(TEMPERATURE, 1.0));
    all.putAll(fields);
    return new Neighbour(setting, all);
  }
}
