package io.fleetwatch.simulator.llm;

import io.fleetwatch.simulator.llm.SimulatedModel.Candidate;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * A request's sampling settings, and the sampler that applies them. {@code topK} 0, {@code topP} 1,
 * {@code minP} 0 and an empty {@code allowed} keep every word.
 */
record RowSettings(
    double temperature,
    int topK,
    double topP,
    double minP,
    double presence,
    double frequency,
    Map<Integer, Double> bias,
    Set<Integer> allowed) {

  static RowSettings of(JsonObject request) {
    Map<Integer, Double> bias = new HashMap<>();
    JsonObject biases = request.getJsonObject("logit_bias", new JsonObject());
    biases
        .fieldNames()
        .forEach(id -> bias.put(word(Integer.parseInt(id)), number(biases, id, 0).doubleValue()));
    Set<Integer> allowed = new HashSet<>();
    request
        .getJsonArray("allowed_token_ids", new JsonArray())
        .forEach(id -> allowed.add(word((Integer) id)));
    return new RowSettings(
        number(request, "temperature", 1).doubleValue(),
        number(request, "top_k", 0).intValue(),
        number(request, "top_p", 1).doubleValue(),
        number(request, "min_p", 0).doubleValue(),
        number(request, "presence_penalty", 0).doubleValue(),
        number(request, "frequency_penalty", 0).doubleValue(),
        bias,
        allowed);
  }

  static Number number(JsonObject request, String field, Number absent) {
    Number value = request.getNumber(field);
    return value == null ? absent : value;
  }

  RowSettings at(double other) {
    return new RowSettings(other, topK, topP, minP, presence, frequency, bias, allowed);
  }

  RowSettings allowing(Set<Integer> other) {
    return new RowSettings(temperature, topK, topP, minP, presence, frequency, bias, other);
  }

  /** Draws a word from a list that is best first. {@code said} counts each word so far. */
  int draw(List<Candidate> raw, int[] said, SplittableRandom random) {
    List<Candidate> ranked = adjusted(raw, said);
    if (temperature <= 0) {
      return ranked.get(0).word();
    }
    int limit = topK > 0 ? Math.min(topK, ranked.size()) : ranked.size();
    double[] weights = new double[limit];
    double total = 0;
    for (int rank = 0; rank < limit; rank++) {
      double gap = ranked.get(0).logprob() - ranked.get(rank).logprob();
      weights[rank] = Math.exp(-gap / temperature);
      total += weights[rank];
    }
    int kept = 1;
    double mass = weights[0];
    while (kept < limit && mass < topP * total && weights[kept] >= minP) {
      mass += weights[kept++];
    }
    int rank = 0;
    for (double left = random.nextDouble() * mass; rank < kept - 1 && left >= weights[rank]; ) {
      left -= weights[rank++];
    }
    return ranked.get(rank).word();
  }

  private List<Candidate> adjusted(List<Candidate> raw, int[] said) {
    if (presence == 0 && frequency == 0 && bias.isEmpty() && allowed.isEmpty()) {
      return raw;
    }
    return raw.stream()
        .filter(candidate -> allowed.isEmpty() || allowed.contains(candidate.word()))
        .map(c -> new Candidate(c.word(), (float) (c.logprob() + shift(c.word(), said[c.word()]))))
        .sorted(Comparator.comparingDouble(Candidate::logprob).reversed())
        .toList();
  }

  private double shift(int word, int count) {
    return bias.getOrDefault(word, 0.0) - frequency * count - (count > 0 ? presence : 0);
  }

  private static int word(int id) {
    if (id < 0 || id >= SimulatedModel.WORDS.size()) {
      throw new IllegalArgumentException("The token id " + id + " is not in the vocabulary");
    }
    return id;
  }
}
