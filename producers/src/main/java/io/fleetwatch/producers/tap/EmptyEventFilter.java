package io.fleetwatch.producers.tap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;

/**
 * Drops the events of a chat stream that vLLM sends only to carry logprobs or ids, while its
 * reasoning or tool parser holds a token back. It works on a stream that is already without those.
 */
final class EmptyEventFilter implements BodyFilter {
  /** No string can hold this, since its quotes would be escaped. */
  private static final String EMPTY = "\"delta\":{},\"logprobs\":null,\"finish_reason\":null";

  /** A longer event is not empty, and is let through without waiting for its end. */
  private static final int MAX_HELD = 2048;

  private final ByteArrayOutputStream held = new ByteArrayOutputStream();
  private boolean passing;
  private boolean atLineStart;

  @Override
  public byte[] apply(byte[] bytes) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(bytes.length);
    int from = 0;
    for (int at = 0; at < bytes.length; at++) {
      if (bytes[at] == '\n' && atLineStart) {
        held.write(bytes, from, at + 1 - from);
        from = at + 1;
        if (!passing && held.toString(ISO_8859_1).contains(EMPTY)) {
          held.reset();
        }
        out.writeBytes(end());
        passing = false;
      }
      atLineStart = bytes[at] == '\n' || (bytes[at] == '\r' && atLineStart);
    }
    held.write(bytes, from, bytes.length - from);
    passing |= held.size() > MAX_HELD;
    if (passing) {
      out.writeBytes(end());
    }
    return out.toByteArray();
  }

  @Override
  public byte[] end() {
    byte[] rest = held.toByteArray();
    held.reset();
    return rest;
  }
}
