package io.fleetwatch.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Avro's primitives, read in place. Anything that a plain writer would not have written, or that
 * runs past the end, throws {@link IndexOutOfBoundsException}.
 */
final class BodyReader {
  private static final VarHandle DOUBLES =
      MethodHandles.byteArrayViewVarHandle(double[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[] bytes;
  private int at;

  BodyReader(byte[] bytes, int offset) {
    this.bytes = bytes;
    this.at = offset;
  }

  boolean isAtEnd() {
    return at == bytes.length;
  }

  boolean readBoolean() {
    return Objects.checkIndex(bytes[at++], 2) == 1;
  }

  int readInt() {
    int first = bytes[at++];
    int zigzag = first >= 0 ? first : (int) Objects.checkIndex(rest(first, Integer.SIZE), 1L << 32);
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  long readLong() {
    int first = bytes[at++];
    long zigzag = first >= 0 ? first : rest(first, Long.SIZE);
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  double readDouble() {
    double value = (double) DOUBLES.get(bytes, at);
    at += Double.BYTES;
    return value;
  }

  /** Reads the branch of a union of null and one other type, and tells if it is the other. */
  boolean readPresence() {
    return Objects.checkIndex(readInt(), 2) == 1;
  }

  /** A length in bytes, or the number of items in a block. Neither can exceed what is left. */
  int readCount() {
    int count = readInt();
    Objects.checkFromIndexSize(at, count, bytes.length);
    return count;
  }

  String readString() {
    int length = readCount();
    at += length;
    return new String(bytes, at - length, length, UTF_8);
  }

  @Nullable String readOptionalString() {
    return readPresence() ? readString() : null;
  }

  /** A view, not a copy. */
  ByteBuffer readBytes() {
    int length = readCount();
    at += length;
    return ByteBuffer.wrap(bytes).slice(at - length, length);
  }

  private long rest(int first, int bits) {
    long value = first & 0x7F;
    for (int shift = 7, next = first; next < 0; shift += 7) {
      next = bytes[at++];
      value |= (next & 0x7FL) << Objects.checkIndex(shift, bits);
    }
    return value;
  }
}
