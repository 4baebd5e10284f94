package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.POJONode;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A request's {@code logit_bias}, in OpenAI's form or any of llama.cpp's. It may name every token
 * of a vocabulary and lasts as long as its stream, so it is held as sorted arrays.
 */
final class LogitBias {
  private static final LogitBias NONE = new LogitBias(new int[0], new float[0], true, 0);

  private final int[] ids;
  private final float[] biases;
  private final boolean complete;
  private final double range;

  /** The places of the highest positive biases, highest first: more than one list can mention. */
  private final int[] lifted;

  LogitBias(int[] sortedIds, float[] biases, boolean complete, double range) {
    this.ids = sortedIds;
    this.biases = biases;
    this.complete = complete;
    this.range = range;
    // The bits of positive floats sort as the floats do.
    this.lifted =
        IntStream.range(0, biases.length)
            .filter(at -> biases[at] > 0)
            .mapToLong(at -> ((long) -Float.floatToIntBits(biases[at]) << Integer.SIZE) | at)
            .sorted()
            .limit(TokenEntry.MAX_LISTED + 2)
            .mapToInt(key -> (int) key)
            .toArray();
  }

  /** From a request's settings, or from a deployment's configured defaults. */
  static LogitBias of(JsonNode value) {
    if (value instanceof POJONode node && node.getPojo() instanceof LogitBias bias) {
      return bias;
    }
    if (value.isMissingNode()) {
      return NONE;
    }
    try (JsonParser parser = value.traverse()) {
      parser.nextToken();
      return LogitBiasParser.read(parser, new Tab(Lease.unlimited()));
    } catch (IOException | UnreadableException e) {
      throw new IllegalArgumentException("The default logit_bias can't be read", e);
    }
  }

  /** Whether every token is given by id, so that the biases can be replayed. */
  boolean complete() {
    return complete;
  }

  /** The range of all the biases and zero. */
  double range() {
    return range;
  }

  long heapSize() {
    return 2 * HeapSize.OBJECT
        + (long) Integer.BYTES * (ids.length + biases.length + lifted.length);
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
    double unlisted = token.unlistedAtMost() + highestOutside(token);
    token.logprob += biasOf(token.id);
    token.values = token.values.clone();
    for (int i = 0; i < token.listed; i++) {
      token.values[i] += biasOf(token.ids[i]);
    }
    token.blind |= token.gap() <= TokenColumns.TIE && unlisted - token.logprob > TokenColumns.TIE;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LogitBias that
        && complete == that.complete
        && range == that.range
        && Arrays.equals(ids, that.ids)
        && Arrays.equals(biases, that.biases);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(ids);
  }

  float biasOf(int id) {
    int at = Arrays.binarySearch(ids, id);
    return at < 0 ? 0 : biases[at];
  }

  double highestOutside(TokenEntry token) {
    for (int at : lifted) {
      if (!token.mentions(ids[at])) {
        return biases[at];
      }
    }
    return 0;
  }
}
