package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.exchanges.Engine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Which sampling settings a probe may state. One that a server ignores would accuse it falsely. */
final class Dialect {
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

  /** The settings that the sampled requests take in turn, given the penalties the server takes. */
  static List<Map<String, Number>> neighbours(Engine engine, Map<String, Double> neutral) {
    List<Map<String, Number>> settings = new ArrayList<>();
    boolean truncates = engine != Engine.OPENAI && !engine.has(Engine.Trait.DROPS_EXTRA_SETTINGS);
    if (truncates) {
      // With all three truncation settings stated, a collapse to greedy can be told too.
      settings.add(Map.of("temperature", 1.0, "top_k", 40, "top_p", 1.0, "min_p", 0.0));
      settings.add(Map.of("temperature", 1.0, "top_k", 3, "top_p", 1.0, "min_p", 0.0));
      settings.add(Map.of("temperature", 0.9, "top_k", 40, "top_p", 1.0, "min_p", 0.2));
    } else {
      settings.add(Map.of("temperature", 1.0));
    }
    // An unknown server's lists may be renormalised already, which top_p's rule would hold against
    // it.
    settings.add(
        engine == Engine.OPENAI
            ? Map.of("temperature", 0.8)
            : Map.of("temperature", 0.8, "top_p", 0.7));
    settings.add(Map.of("temperature", 1.3));
    if (!neutral.isEmpty()) {
      Map<String, Number> penalised = new LinkedHashMap<>(Map.of("temperature", 1.0));
      neutral.forEach((field, off) -> penalised.put(field, off + 0.3));
      settings.add(penalised);
    }
    return settings;
  }
}
