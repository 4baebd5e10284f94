package io.fleetwatch.producers.exchanges;

import io.fleetwatch.schemas.tokens.TokenColumns;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One emitted token and its list of alternatives, in the order the server gave them. */
final class TokenEntry {
  /** How vLLM spells a token when asked for ids. */
  private static final String ID_PREFIX = "token_id:";

  /** More than any server lists unless asked for its whole vocabulary. */
  static final int MAX_LISTED = 1024;

  private static final float[] NO_VALUES = {};
  private static final int[] NO_IDS = {};
  private static final @Nullable String[] NO_TEXTS = {};

  float logprob = Float.NaN;
  int id = -1;
  @Nullable String text;

  /** Whether the values came as probabilities, which llama.cpp gives only after sampling. */
  boolean linear;

  /** Whether its list is empty because it was another token's, not because none came. */
  boolean listDropped;

  /** Whether its ids are a collector's aliases, which mean nothing outside the exchange. */
  boolean opaque;

  boolean blind;
  int listed;

  /** The alternatives that came, counting those without a value. */
  int offered;

  float[] values = NO_VALUES;
  int[] ids = NO_IDS;
  @Nullable String[] texts = NO_TEXTS;

  /** One to change while this one stays as it was parsed. The two share their list's arrays. */
  TokenEntry copy() {
    TokenEntry copy = new TokenEntry();
    copy.logprob = logprob;
    copy.id = id;
    copy.text = text;
    copy.linear = linear;
    copy.opaque = opaque;
    copy.listFrom(this);
    return copy;
  }

  long heapSize() {
    long bytes = 2 * HeapSize.OBJECT + HeapSize.of(text) + 3L * Integer.BYTES * values.length;
    for (int i = 0; i < listed; i++) {
      bytes += HeapSize.of(texts[i]);
    }
    return bytes;
  }

  void name(@Nullable String text) {
    this.text = text;
    id = id < 0 ? idIn(text) : id;
  }

  /** Adds an alternative, unless it has no value. */
  void list(double value, int id, @Nullable String text) {
    offered++;
    if (Double.isNaN(value) || listed == MAX_LISTED) {
      return;
    }
    if (listed == values.length) {
      values = Arrays.copyOf(values, Math.max(5, listed * 4));
      ids = Arrays.copyOf(ids, values.length);
      texts = Arrays.copyOf(texts, values.length);
    }
    values[listed] = (float) value;
    ids[listed] = id < 0 ? idIn(text) : id;
    texts[listed++] = text;
  }

  /** Takes over another entry's list, for shapes that keep lists apart from their tokens. */
  void listFrom(TokenEntry other) {
    listed = other.listed;
    offered = other.offered;
    values = other.values;
    ids = other.ids;
    texts = other.texts;
  }

  /** Keeps the best few alternatives, best first, in arrays of its own. */
  void keepBest(int limit) {
    TokenEntry given = copy();
    int[] order =
        IntStream.range(0, listed)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> -given.values[i]))
            .limit(limit)
            .mapToInt(i -> i)
            .toArray();
    listed = order.length;
    values = new float[listed];
    ids = new int[listed];
    texts = new String[listed];
    for (int i = 0; i < listed; i++) {
      values[i] = given.values[order[i]];
      ids[i] = given.ids[order[i]];
      texts[i] = given.texts[order[i]];
    }
  }

  /** The index of the emitted token in its own list; -1 if it isn't there. */
  int own() {
    for (int i = 0; i < listed; i++) {
      boolean same = (id >= 0 && ids[i] >= 0) ? ids[i] == id : Objects.equals(texts[i], text);
      if (same && values[i] == logprob) {
        return i;
      }
    }
    return -1;
  }

  /** Whether it has rivals, and none of them has a value above the floor. */
  boolean isPadded() {
    int padding = 0;
    int rivals = 0;
    for (int i = 0; i < listed; i++) {
      padding += values[i] <= TokenColumns.FLOOR ? 1 : 0;
      rivals += values[i] != logprob ? 1 : 0;
    }
    return padding > 0 && padding == rivals;
  }

  /** The index of the best alternative; -1 if none is listed. */
  int best() {
    int best = listed == 0 ? -1 : 0;
    for (int i = 1; i < listed; i++) {
      best = values[i] > values[best] ? i : best;
    }
    return best;
  }

  /** The worst listed value, but for the emitted token's, which some servers list at any rank. */
  float unlistedAtMost() {
    int own = listed > 1 ? own() : -1;
    float worst = Float.POSITIVE_INFINITY;
    for (int i = 0; i < listed; i++) {
      worst = i == own ? worst : Math.min(worst, values[i]);
    }
    return worst;
  }

  /** How far the best alternative is above the emitted token; NaN if either is missing. */
  double gap() {
    return listed == 0 ? Double.NaN : (double) values[best()] - logprob;
  }

  boolean hasSameList(TokenEntry other) {
    return Arrays.equals(values, 0, listed, other.values, 0, other.listed)
        && Arrays.equals(texts, 0, listed, other.texts, 0, other.listed);
  }

  boolean hasIds() {
    return id >= 0 && Arrays.stream(ids, 0, listed).allMatch(listedId -> listedId >= 0);
  }

  boolean mentions(int tokenId) {
    return id == tokenId || Arrays.stream(ids, 0, listed).anyMatch(listedId -> listedId == tokenId);
  }

  private static int idIn(@Nullable String text) {
    return text != null && text.startsWith(ID_PREFIX) ? parseId(text, ID_PREFIX.length()) : -1;
  }

  /** The id that fills the text from {@code start} on; -1 if it holds anything else. */
  static int parseId(String text, int start) {
    try {
      return Math.max(-1, Integer.parseInt(text, start, text.length(), 10));
    } catch (NumberFormatException e) {
      return -1;
    }
  }
}
