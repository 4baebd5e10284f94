package io.fleetwatch.schemas.tokens;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over the packed columns of a {@link TokenBatch}, which allocates nothing per token.
 *
 * <pre>{@code
 * for (TokenColumns token = TokenColumns.of(batch); token.next(); ) {
 *   float gap = token.best() - token.logprob();
 * }
 * }</pre>
 *
 * Check a record from outside with {@link #fault} first.
 */
public final class TokenColumns {
  public static final int MAX_TOKENS = 256;
  public static final int MAX_ALTERNATIVES = 127;

  /** Values this close are tied. */
  public static final double TIE = 1e-4;

  /** Stands for any value too low to report: a masked token, or one outside the top twenty. */
  public static final float FLOOR = -9999f;

  private static final int BLIND = 0x80;

  private static final VarHandle FLOATS =
      MethodHandles.byteArrayViewVarHandle(float[].class, ByteOrder.LITTLE_ENDIAN);

  // Arrays are quicker to read than buffers. Each column has its array, and its start in that.
  private final byte[] logprobs;
  private final byte[] lists;
  private final byte[] alternatives;
  private final int logprobsAt;
  private final int listsAt;
  private final int size;
  private int alternativesAt;
  private int index = -1;
  private int list;

  private TokenColumns(TokenBatch batch) {
    logprobs = array(batch.getLogprobs());
    lists = array(batch.getLists());
    alternatives = array(batch.getAlternatives());
    logprobsAt = start(batch.getLogprobs());
    listsAt = start(batch.getLists());
    alternativesAt = start(batch.getAlternatives());
    size = size(batch);
  }

  @SuppressWarnings("ByteBufferBackingArray") // Its offset is taken in start.
  static byte[] array(ByteBuffer column) {
    if (column.hasArray()) {
      return column.array();
    }
    byte[] copy = new byte[column.remaining()];
    column.get(column.position(), copy);
    return copy;
  }

  static int start(ByteBuffer column) {
    return column.hasArray() ? column.arrayOffset() + column.position() : 0;
  }

  /** A cursor before the record's first token. */
  public static TokenColumns of(TokenBatch batch) {
    return new TokenColumns(batch);
  }

  /** How many tokens the record's columns hold. */
  public static int size(TokenBatch batch) {
    return batch.getLists().remaining();
  }

  /** Moves to the next token, if there is one. */
  public boolean next() {
    if (index + 1 == size) {
      return false;
    }
    alternativesAt += listed() * Float.BYTES;
    index++;
    list = lists[listsAt + index];
    return true;
  }

  /**
   * Moves past the coming tokens that are plainly best: nothing in a list that is not blind beats
   * them. Most tokens are, and this is several times quicker than visiting each.
   *
   * @return how many it passed
   */
  public int skipBest() {
    return skipBest(Float.NEGATIVE_INFINITY);
  }

  /**
   * As {@link #skipBest()}, but it also stops before a token whose value is under {@code least}.
   */
  public int skipBest(float least) {
    int from = index + 1;
    int token = from;
    int at = alternativesAt + listed() * Float.BYTES;
    for (; token < size; token++) {
      // The blind bit is the sign.
      int listed = lists[listsAt + token];
      float emitted = value(logprobs, logprobsAt + token * Float.BYTES);
      if (listed <= 0 || !(emitted >= value(alternatives, at)) || emitted < least) {
        break;
      }
      at += listed * Float.BYTES;
    }
    if (token > from) {
      index = token - 1;
      list = lists[listsAt + index];
      alternativesAt = at - listed() * Float.BYTES;
    }
    return token - from;
  }

  /** The token's index in the record. */
  public int index() {
    return index;
  }

  /** The emitted token's logprob, or NaN if the server gave none. */
  public float logprob() {
    return value(logprobs, logprobsAt + index * Float.BYTES);
  }

  /** Whether the token's list could not reveal a better token. An empty list never can. */
  public boolean blind() {
    return (list & BLIND) != 0 || listed() == 0;
  }

  /** How many alternatives are listed. The emitted token may or may not be one of them. */
  public int listed() {
    return list & MAX_ALTERNATIVES;
  }

  /** A listed logprob, by rank from 0. */
  public float alternative(int rank) {
    return value(alternatives, alternativesAt + rank * Float.BYTES);
  }

  /** The best listed logprob, or NaN if none is listed. */
  public float best() {
    return listed() == 0 ? Float.NaN : alternative(0);
  }

  /** What is wrong with a record's columns, if anything. */
  public static Optional<String> fault(TokenBatch batch) {
    int size = size(batch);
    if (size > MAX_TOKENS) {
      return Optional.of("lists has " + size + " tokens, over the limit of " + MAX_TOKENS);
    }
    if (batch.getLogprobs().remaining() != size * Float.BYTES) {
      return wrongLength("logprobs", batch.getLogprobs(), size);
    }
    TokenColumns token = of(batch);
    int listed = 0;
    for (int i = 0; i < size; i++) {
      listed += token.lists[token.listsAt + i] & MAX_ALTERNATIVES;
    }
    if (batch.getAlternatives().remaining() != listed * Float.BYTES) {
      return wrongLength("alternatives", batch.getAlternatives(), listed);
    }
    int unsound = token.firstUnsound();
    if (unsound >= 0) {
      return Optional.of(
          "token " + unsound + " has an infinite value, or a list that is not best first");
    }
    int previous = -1;
    for (TokenText text : batch.getTexts()) {
      if (text.getIndex() <= previous || text.getIndex() >= size) {
        return Optional.of(
            "texts has index " + text.getIndex() + " out of order or beyond " + size + " tokens");
      }
      previous = text.getIndex();
    }
    ByteBuffer shifts = batch.getShifts();
    if (shifts != null && shifts.remaining() != TokenShifts.values(size, listed) * Float.BYTES) {
      return wrongLength("shifts", shifts, TokenShifts.values(size, listed));
    }
    return shifts == null ? Optional.empty() : TokenShifts.fault(shifts);
  }

  /**
   * This reads every value of every record, so it keeps its place in locals, not in a cursor. The
   * inner loop has no counter, since the compiler's set-up for one costs more than a short list.
   */
  private int firstUnsound() {
    int at = alternativesAt;
    for (int token = 0; token < size; token++) {
      float previous = Float.MAX_VALUE;
      for (int left = lists[listsAt + token] & MAX_ALTERNATIVES; left != 0; left--) {
        float value = value(alternatives, at);
        if (!(value <= previous)) {
          return token;
        }
        previous = value;
        at += Float.BYTES;
      }
      float emitted = value(logprobs, logprobsAt + token * Float.BYTES);
      if (previous < -Float.MAX_VALUE || Math.abs(emitted) > Float.MAX_VALUE) {
        return token;
      }
    }
    return -1;
  }

  static float value(byte[] column, int at) {
    return (float) FLOATS.get(column, at);
  }

  private static Optional<String> wrongLength(String column, ByteBuffer bytes, int values) {
    return Optional.of(
        "%s has %d bytes, but lists calls for %d"
            .formatted(column, bytes.remaining(), values * Float.BYTES));
  }

  /** One token as a row, for people. Its logprob is null if the server gave none. */
  public record Row(
      int position,
      @Nullable Float logprob,
      List<Float> alternatives,
      boolean blind,
      @Nullable String token,
      @Nullable String bestToken) {}

  /** A record's tokens as rows. This allocates freely: it is for printing, not for judging. */
  public static List<Row> unpack(TokenBatch batch) {
    @Nullable TokenText[] texts = new TokenText[size(batch)];
    batch.getTexts().forEach(text -> texts[text.getIndex()] = text);
    List<Row> rows = new ArrayList<>();
    for (TokenColumns token = of(batch); token.next(); ) {
      List<Float> listed = new ArrayList<>();
      for (int rank = 0; rank < token.listed(); rank++) {
        listed.add(token.alternative(rank));
      }
      TokenText text = texts[token.index];
      rows.add(
          new Row(
              batch.getFirstPosition() + token.index,
              Float.isNaN(token.logprob()) ? null : token.logprob(),
              List.copyOf(listed),
              token.blind(),
              text == null ? null : text.getToken(),
              text == null ? null : text.getBestToken()));
    }
    return rows;
  }

  /** Gathers tokens and packs them into a record. It can be used again after each record. */
  public static final class Packer {
    private float[] logprobs = new float[0];
    private byte[] lists = new byte[0];
    private float[] alternatives = new float[0];
    private int size;
    private int listed;

    public int size() {
      return size;
    }

    /** Adds a token whose list can reveal a better one. */
    public void add(float logprob, float... list) {
      add(logprob, list, list.length, false);
    }

    /**
     * Adds a token with the first {@code count} values of {@code list}, in any order. NaNs are left
     * out of the list, and other values are held to the finite range from {@link #FLOOR} up.
     */
    public void add(float logprob, float[] list, int count, boolean blind) {
      if (size == MAX_TOKENS) {
        throw new IllegalStateException("A record holds at most " + MAX_TOKENS + " tokens");
      }
      if (size == lists.length) {
        lists = Arrays.copyOf(lists, Math.max(16, size * 2));
        logprobs = Arrays.copyOf(logprobs, lists.length);
      }
      int room = listed + Math.min(count, MAX_ALTERNATIVES) + 1;
      if (room > alternatives.length) {
        alternatives = Arrays.copyOf(alternatives, Math.max(64, room * 2));
      }
      int kept = 0;
      for (int i = 0; i < count; i++) {
        if (!Float.isNaN(list[i])) {
          insert(bounded(list[i]), kept);
          kept = Math.min(kept + 1, MAX_ALTERNATIVES);
        }
      }
      listed += kept;
      logprobs[size] = bounded(logprob);
      lists[size++] = (byte) (blind || kept == 0 ? kept | BLIND : kept);
    }

    /** Moves the gathered tokens into the record's columns. */
    public void packInto(TokenBatch batch) {
      batch.setLogprobs(bytes(logprobs, size));
      batch.setLists(ByteBuffer.wrap(Arrays.copyOf(lists, size)));
      batch.setAlternatives(bytes(alternatives, listed));
      size = 0;
      listed = 0;
    }

    /** Lists are short and nearly sorted already, which suits an insertion sort. */
    private void insert(float value, int kept) {
      int at = listed + kept;
      for (; at > listed && alternatives[at - 1] < value; at--) {
        alternatives[at] = alternatives[at - 1];
      }
      alternatives[at] = value;
    }

    private static float bounded(float value) {
      return Math.min(Math.max(value, FLOOR), Float.MAX_VALUE);
    }

    static ByteBuffer bytes(float[] values, int count) {
      byte[] bytes = new byte[count * Float.BYTES];
      ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().put(values, 0, count);
      return ByteBuffer.wrap(bytes);
    }
  }
}
