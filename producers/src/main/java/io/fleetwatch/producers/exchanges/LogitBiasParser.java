package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.io.IOException;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.Map;

/** Parses a {@code logit_bias}: a map from token to bias, or an array of pairs or of objects. */
final class LogitBiasParser {
  private static final double BAN = TokenColumns.FLOOR;

  /** An entry's share of the arrays here, of their copies as they grow, and of the result. */
  private static final int BYTES_PER_SLOT = 32;

  private final JsonParser parser;
  private final Tab scratch;

  /** A token that comes twice gets the sum in an array, and the last value in a map. */
  private final boolean sums;

  private final Map<String, Double> byText = new HashMap<>();

  /** Each id above its place in {@link #values}, so that sorting keeps repeats in order. */
  private long[] keys = new long[16];

  private double[] values = new double[16];
  private int size;

  private LogitBiasParser(JsonParser parser, Tab scratch) {
    this.parser = parser;
    this.scratch = scratch;
    this.sums = parser.isExpectedStartArrayToken();
  }

  /** Reads the value at the parser's current token. */
  static LogitBias read(JsonParser parser, Tab memory) throws IOException, UnreadableException {
    LogitBias bias;
    try (Tab scratch = new Tab(memory)) {
      LogitBiasParser reader = new LogitBiasParser(parser, scratch);
      reader.entries();
      bias = reader.result();
    }
    memory.add(bias.heapSize());
    return bias;
  }

  private void entries() throws IOException, UnreadableException {
    if (parser.isExpectedStartObjectToken()) {
      for (String token; (token = Json.member(parser)) != null; ) {
        add(token, bias());
      }
    } else if (parser.isExpectedStartArrayToken()) {
      while (Json.element(parser)) {
        element();
      }
    } else if (parser.hasToken(JsonToken.VALUE_STRING)
        ? Json.isFilled(parser)
        : parser.hasToken(JsonToken.VALUE_TRUE)
            || (parser.currentToken().isNumeric() && parser.getDoubleValue() != 0)) {
      add("", bias());
    }
  }

  private void element() throws IOException, UnreadableException {
    String token = "";
    double bias = Double.NaN;
    if (parser.isExpectedStartArrayToken()) {
      for (int i = 0; Json.element(parser); i++) {
        switch (i) {
          case 0 -> token = token();
          case 1 -> bias = bias();
          default -> parser.skipChildren();
        }
      }
    } else if (Json.isObject(parser)) {
      for (String name; (name = Json.member(parser)) != null; ) {
        switch (name) {
          case "token" -> token = token();
          case "bias" -> bias = bias();
          default -> parser.skipChildren();
        }
      }
    }
    add(token, bias);
  }

  /** Text is quoted, so that "5" is not taken for the id 5. */
  private String token() throws IOException {
    return parser.currentToken().isNumeric() ? parser.getText() : "\"" + Json.text(parser);
  }

  /** llama.cpp bans a token with {@code false}. NaN for a value that we can't read. */
  private double bias() throws IOException {
    if (parser.currentToken().isNumeric() && Double.isFinite(parser.getDoubleValue())) {
      return Math.max(BAN, Math.min(parser.getDoubleValue(), -BAN));
    }
    return parser.skipChildren().currentToken().isBoolean() ? BAN : Double.NaN;
  }

  private void add(String token, double bias) throws UnreadableException {
    if (size + byText.size() == Trees.MAX_VALUES) {
      throw new UnreadableException(Trees.TOO_MANY);
    }
    int id = TokenEntry.parseId(token, 0);
    if (Double.isNaN(bias)) {
      // A value that we can't read could do as much as a ban.
      addText("?" + token, BAN);
    } else if (id < 0 || !token.equals(Integer.toString(id))) {
      addText(token, bias);
    } else {
      if (size == keys.length) {
        scratch.add((long) size * BYTES_PER_SLOT);
        keys = Arrays.copyOf(keys, size * 2);
        values = Arrays.copyOf(values, size * 2);
      }
      keys[size] = ((long) id << Integer.SIZE) | size;
      values[size++] = bias;
    }
  }

  private void addText(String token, double bias) {
    scratch.add(HeapSize.OBJECT + HeapSize.of(token));
    byText.merge(token, bias, this::repeated);
  }

  private double repeated(double earlier, double later) {
    return sums ? earlier + later : later;
  }

  private LogitBias result() {
    DoubleSummaryStatistics all = new DoubleSummaryStatistics();
    all.accept(0);
    byText.values().forEach(all::accept);
    Arrays.sort(keys, 0, size);
    int[] ids = new int[size];
    float[] biases = new float[size];
    int count = 0;
    for (int i = 0; i < size; count++) {
      ids[count] = idAt(i);
      double bias = 0;
      for (; i < size && idAt(i) == ids[count]; i++) {
        bias = repeated(bias, values[(int) keys[i]]);
      }
      biases[count] = (float) bias;
      all.accept(bias);
    }
    return new LogitBias(
        Arrays.copyOf(ids, count),
        Arrays.copyOf(biases, count),
        byText.isEmpty(),
        all.getMax() - all.getMin());
  }

  private int idAt(int i) {
    return (int) (keys[i] >> Integer.SIZE);
  }
}
