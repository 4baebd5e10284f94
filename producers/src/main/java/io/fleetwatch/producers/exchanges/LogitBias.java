package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A request's {@code logit_bias}, in OpenAI's form or any of llama.cpp's.
 *
 * @param byId the biases of the tokens that are given by id
 * @param lifted the ids with a positive bias, highest first
 * @param complete whether all of them are, so that the biases can be replayed
 * @param range the range of all the biases and zero
 */
record LogitBias(Map<Integer, Double> byId, List<Integer> lifted, boolean complete, double range) {
  private static final double BAN = TokenColumns.FLOOR;

  static LogitBias of(JsonNode value) {
    Map<String, Double> biases = new HashMap<>();
    if (value.isObject()) {
      value.properties().forEach(bias -> add(biases, bias.getKey(), bias.getValue()));
    } else if (value.isArray()) {
      for (JsonNode bias : value) {
        JsonNode token = bias.isArray() ? bias.path(0) : bias.path("token");
        // Quoted, so that the text "5" is not taken for the id 5.
        add(biases, token.toString(), bias.isArray() ? bias.path(1) : bias.path("bias"));
      }
    } else if (!RequestFields.isOff(value)) {
      add(biases, "", value);
    }
    Map<Integer, Double> byId = new HashMap<>();
    double highest = 0;
    double lowest = 0;
    for (Map.Entry<String, Double> bias : biases.entrySet()) {
      highest = Math.max(highest, bias.getValue());
      lowest = Math.min(lowest, bias.getValue());
      int id = TokenEntry.parseId(bias.getKey(), 0);
      if (id >= 0) {
        byId.put(id, bias.getValue());
      }
    }
    List<Integer> lifted =
        byId.keySet().stream()
            .filter(id -> byId.getOrDefault(id, 0.0) > 0)
            .sorted(Comparator.comparingDouble(id -> -byId.getOrDefault(id, 0.0)))
            .toList();
    return new LogitBias(byId, lifted, byId.size() == biases.size(), highest - lowest);
  }

  /** llama.cpp bans a token with {@code false}; and a value we can't read could do as much. */
  private static void add(Map<String, Double> biases, String token, JsonNode bias) {
    boolean finite = bias.isNumber() && Double.isFinite(bias.asDouble());
    double value = finite ? Math.max(BAN, Math.min(bias.asDouble(), -BAN)) : BAN;
    biases.merge(finite || bias.isBoolean() ? token : "?" + token, value, Double::sum);
  }

  /**
   * Adds the biases to a token's values, as the server did before it chose. The list turns blind if
   * it shows nothing better while a token outside it could have been lifted above the emitted one,
   * or if the emitted token's own value was too low to report.
   */
  void replay(TokenEntry token) {
    if (token.listed == 0 || !token.hasIds() || token.logprob <= TokenColumns.FLOOR) {
      token.blind = true;
      return;
    }
    double unlisted = token.worst() + highestOutside(token);
    token.logprob += byId.getOrDefault(token.id, 0.0).floatValue();
    for (int i = 0; i < token.listed; i++) {
      token.values[i] += byId.getOrDefault(token.ids[i], 0.0).floatValue();
    }
    token.blind |= token.gap() <= TokenColumns.TIE && unlisted - token.logprob > TokenColumns.TIE;
  }

  private double highestOutside(TokenEntry token) {
    for (int id : lifted) {
      if (!token.mentions(id)) {
        return byId.getOrDefault(id, 0.0);
      }
    }
    return 0;
  }
}
