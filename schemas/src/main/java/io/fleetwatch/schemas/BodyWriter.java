package io.fleetwatch.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.avro.io.BinaryData;

/** Avro's primitives, written straight into an array that grows. */
final class BodyWriter {
  private static final int LONGEST_NUMBER = 10;
  private static final int USUAL_BYTES = 512;

  private byte[] bytes;
  private int at;

  BodyWriter(byte[] header) {
    bytes = Arrays.copyOf(header, header.length + USUAL_BYTES);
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

  void writeDouble(double value) {
    reserve(Double.BYTES);
    at += BinaryData.encodeDouble(value, bytes, at);
  }

  void writeBoolean(boolean value) {
    reserve(1);
    at += BinaryData.encodeBoolean(value, bytes, at);
  }

  void writeString(String value) {
    byte[] text = value.getBytes(UTF_8);
    writeInt(text.length);
    reserve(text.length);
    System.arraycopy(text, 0, bytes, at, text.length);
    at += text.length;
  }

  /** Leaves the buffer's position as it was. */
  void writeBytes(ByteBuffer value) {
    int length = value.remaining();
    writeInt(length);
    reserve(length);
    value.get(value.position(), bytes, at, length);
    at += length;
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
