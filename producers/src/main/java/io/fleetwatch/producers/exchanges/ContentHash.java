package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.fleetwatch.producers.memory.Lease;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The id of an exchange that has none. Changing it would make old exchanges count again. */
final class ContentHash {
  private static final int ID_BYTES = 16;

  private final MessageDigest digest;
  private final ByteBuffer pending = ByteBuffer.allocate(4096);

  private ContentHash() {
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }

  /** Hashes the value at the parser's current token, whatever its spacing and escapes. */
  static String of(JsonParser parser, Lease scratch) throws IOException {
    ContentHash hash = new ContentHash();
    int depth = 0;
    do {
      JsonToken token = parser.currentToken();
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      if (token.isNumeric()) {
        hash.room().put((byte) '#').putDouble(parser.getDoubleValue());
      } else if (token.asString() != null) {
        hash.room().put(token.asByteArray()[0]);
      } else {
        hash.add(Json.utf8(parser, scratch));
        scratch.resize(0);
      }
    } while (depth > 0 && parser.nextToken() != null);
    return hash.id();
  }

  static String of(byte[]... parts) {
    ContentHash hash = new ContentHash();
    for (byte[] part : parts) {
      hash.add(part);
    }
    return hash.id();
  }

  private void add(byte[] bytes) {
    room().put((byte) '"').putInt(bytes.length);
    if (bytes.length <= pending.remaining()) {
      pending.put(bytes);
    } else {
      drain();
      digest.update(bytes);
    }
  }

  private ByteBuffer room() {
    if (pending.remaining() <= Double.BYTES) {
      drain();
    }
    return pending;
  }

  private void drain() {
    digest.update(pending.flip());
    pending.clear();
  }

  private String id() {
    drain();
    return HexFormat.of().formatHex(digest.digest(), 0, ID_BYTES);
  }
}
