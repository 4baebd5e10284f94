package io.fleetwatch.schemas.tokens;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over a record's {@code shifts}: the least and the most that penalties, biases and a mask
 * can have added to each candidate's score. Move it in step with a {@link TokenColumns}.
 */
public final class TokenShifts {
  /**
   * Shifted scores this close are tied. The server adds in float32, to logits that we can't see.
   */
  public static final double TIE = 2e-3;

  /** The shift of a token that can't be chosen. */
  public static final float RULED_OUT = Float.NEGATIVE_INFINITY;

  private static final int HEAD = 3;

  private final byte[] column;
  private int at;
  private int end;

  private TokenShifts(ByteBuffer shifts) {
    column = TokenColumns.array(shifts);
    end = TokenColumns.start(shifts);
    at = end;
  }

  /** A cursor before the record's first token, or null if the record has no shifts. */
  public static @Nullable TokenShifts of(TokenBatch batch) {
    ByteBuffer column = batch.getShifts();
    return column == null ? null : new TokenShifts(column);
  }

  /** Moves to the next token, which has this many alternatives. */
  public void next(int listed) {
    at = end;
    end += values(1, listed) * Float.BYTES;
  }

  public float least() {
    return value(0);
  }

  public float most() {
    return value(1);
  }

  public float mostOfUnlisted() {
    return value(2);
  }

  /** For an alternative, by rank from 0. */
  public float least(int rank) {
    return value(HEAD + 2 * rank);
  }

  public float most(int rank) {
    return value(HEAD + 2 * rank + 1);
  }

  private float value(int index) {
    return TokenColumns.value(column, at + index * Float.BYTES);
  }

  static int values(int tokens, int listed) {
    return HEAD * tokens + 2 * listed;
  }

  static Optional<String> fault(ByteBuffer column) {
    TokenShifts shifts = new TokenShifts(column);
    for (int i = column.remaining() / Float.BYTES - 1; i >= 0; i--) {
      if (Float.isNaN(shifts.value(i))) {
        return Optional.of("shifts has a value that is not a number");
      }
    }
    return Optional.empty();
  }

  /** Gathers shifts and packs them into a record. It can be used again after each record. */
  public static final class Packer {
    private float[] values = new float[0];
    private int size;

    /** Starts a token. Its alternatives follow, in the order of its list. */
    public void token(float least, float most, float mostOfUnlisted) {
      add(least);
      add(most);
      add(mostOfUnlisted);
    }

    public void alternative(float least, float most) {
      add(least);
      add(most);
    }

    /** Moves the gathered shifts, if there are any, into the record. */
    public void packInto(TokenBatch batch) {
      batch.setShifts(size == 0 ? null : TokenColumns.Packer.bytes(values, size));
      size = 0;
    }

    private void add(float value) {
      if (size == values.length) {
        values = Arrays.copyOf(values, Math.max(64, size * 2));
      }
      values[size++] = value;
    }
  }
}
