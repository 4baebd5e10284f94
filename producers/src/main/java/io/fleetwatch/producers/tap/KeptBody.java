package io.fleetwatch.producers.tap;

import io.vertx.core.buffer.Buffer;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;

/** A body in the pieces in which it came, since joining them would take its size again. */
final class KeptBody {
  private static final int PIECE_OVERHEAD = 160;

  private final List<Buffer> pieces = new ArrayList<>();
  private int length;

  static long heapSize(int pieceLength) {
    return PIECE_OVERHEAD + (long) pieceLength;
  }

  void add(Buffer piece) {
    pieces.add(piece);
    length += piece.length();
  }

  List<Buffer> pieces() {
    return pieces;
  }

  int length() {
    return length;
  }

  @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
  InputStream open() {
    Iterator<Buffer> each = pieces.iterator();
    return new SequenceInputStream(
        new Enumeration<InputStream>() {
          @Override
          public boolean hasMoreElements() {
            return each.hasNext();
          }

          @Override
          public InputStream nextElement() {
            return new ByteArrayInputStream(each.next().getBytes());
          }
        });
  }

  byte[] joined() {
    byte[] bytes = new byte[length];
    int at = 0;
    for (Buffer piece : pieces) {
      piece.getBytes(bytes, at);
      at += piece.length();
    }
    return bytes;
  }
}
