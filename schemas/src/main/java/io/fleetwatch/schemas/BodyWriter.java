package io.fleetwatch.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.apache.avro.io.BinaryData;
import org.jspecify.annotations.Nullable;

/** Avro's primitives, written straight into an array that grows. */
final class BodyWriter {
  private static final int LONGEST_NUMBER = 10;

  private byte[] bytes;
  private int at;

  BodyWriter(byte[] header, int expectedBytes) {
    bytes = Arrays.copyOf(header, header.length + expectedBytes);
    at = header.length;
  }

  void writeInt(int value) {
    reserve(LONGEST_NUMBER);
    at += BinaryData.encodeInt(value, bytes, at);
  }

  void writeLong(long value) {
    reserve(LONGEST_NUMBER);
    at += BinaryData.encodeLong(value, bytes, at);
  }

  void writeFloat(float value) {
    reserve(Float.BYTES);
    at += BinaryData.encodeFloat(value, bytes, at);
  }

  void writeString(String value) {
    byte[] text = value.getBytes(UTF_8);
    writeInt(text.length);
    reserve(text.length);
    System.arraycopy(text, 0, bytes, at, text.length);
    at += text.length;
  }

  /** Writes a union of null and a string. */
  void writeOptionalString(@Nullable String value) {
    writeInt(value == null ? 0 : 1);
    if (value != null) {
      writeString(value);
    }
  }

  byte[] written() {
    return Arrays.copyOf(bytes, at);
  }

  private void reserve(int more) {
    if (more > bytes.length - at) {
      bytes = Arrays.copyOf(bytes, 2 * bytes.length + more);
    }
  }
}
