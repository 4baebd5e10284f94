package io.fleetwatch.producers.exchanges;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a file into its JSON objects, one at a time: on a line each, spread over lines, or in an
 * array. After a broken one it finds the start of the next, so that one fault costs one object.
 */
final class FileSplitter {
  /** A line that holds only an opening brace, even with CRLF, starts a pretty-printed object. */
  private static final int BARE_BRACE = 3;

  private static final int LOOK_AHEAD = 1024;

  /** An object's bytes, which last until the next call. */
  @SuppressWarnings("ArrayRecordComponent") // A view of the buffer, never compared.
  record Slice(byte[] bytes, int offset, int length) {}

  /** The whole input is over its limit. */
  static final class TooLong extends IOException {
    private static final long serialVersionUID = 1;
  }

  private final InputStream in;
  private long allowance;
  private final JsonScanner scanner = new JsonScanner();
  private byte[] buffer = new byte[1 << 16];
  private int position;
  private int limit;
  private long line = 1;
  private long column;
  private long startLine = 1;
  private boolean inArray;

  /** Once a file has shown itself to be JSON Lines, an object that outruns its line is broken. */
  private boolean linePerObject;

  FileSplitter(InputStream in, long maxBytes) {
    this.in = in;
    this.allowance = maxBytes;
  }

  /** The line on which the latest object or fault starts. */
  long line() {
    return startLine;
  }

  /** The next object, or null at the end. After an exception it can be called again. */
  @Nullable Slice next() throws IOException, UnreadableException {
    for (int b; (b = peek(0)) >= 0; ) {
      startLine = line;
      if (b <= ' ' || b == ',') {
        advance();
      } else if (b == 0xef && peek(1) == 0xbb && peek(2) == 0xbf) {
        position += 3;
      } else if (inArray ? b == ']' : b == '[' && opensArray()) {
        inArray = !inArray;
        advance();
      } else if (b == '{' || b == '[') {
        return value();
      } else {
        while ((b = peek(0)) >= 0 && b != '\n' && !(inArray && (b == ',' || b == ']'))) {
          advance();
        }
        throw new UnreadableException("not a JSON object");
      }
    }
    if (inArray) {
      inArray = false;
      throw new UnreadableException("the array is never closed, so the file may be cut short");
    }
    return null;
  }

  private boolean opensArray() throws IOException {
    int ahead = 1;
    while (ahead < LOOK_AHEAD && peek(ahead) >= 0 && peek(ahead) <= ' ') {
      ahead++;
    }
    return !linePerObject && (peek(ahead) == '{' || peek(ahead) == ']');
  }

  private Slice value() throws IOException, UnreadableException {
    scanner.reset();
    int length = 0;
    int breaks = 0;
    int lastBreak = 0;
    boolean pretty = false;
    do {
      if (peek(length) < 0) {
        throw broken("the JSON ends early", pretty);
      }
      length = scanner.scan(buffer, position + length, limit) - position;
      if (scanner.isTooDeep() || length > Json.MAX_BYTES) {
        throw broken(scanner.isTooDeep() ? Json.TOO_DEEP : Json.TOO_LARGE, pretty);
      }
      if (buffer[position + length - 1] == '\n') {
        pretty |= breaks++ == 0 && length <= BARE_BRACE;
        lastBreak = length;
        if (scanner.isInString() || (linePerObject && !pretty && !inArray)) {
          throw broken("the JSON ends early", pretty);
        }
      }
    } while (scanner.isOpen());
    Slice slice = new Slice(buffer, position, length);
    linePerObject |= breaks == 0 && !inArray;
    position += length;
    line += breaks;
    column = breaks == 0 ? column + length : length - lastBreak;
    return slice;
  }

  /** Moves to the next line; or, among indented lines, to the next that starts a sibling. */
  private UnreadableException broken(String why, boolean pretty) throws IOException {
    long indent = column;
    skipLine();
    if (pretty || inArray) {
      while (peek(0) >= 0 && (peek(0) != '{' || column > indent)) {
        if (peek(0) <= ' ') {
          advance();
        } else {
          skipLine();
        }
      }
      inArray &= peek(0) >= 0;
    } else {
      linePerObject = true;
    }
    return new UnreadableException(why);
  }

  private void skipLine() throws IOException {
    for (long from = line; line == from && peek(0) >= 0; ) {
      advance();
    }
  }

  private void advance() {
    if (buffer[position++] == '\n') {
      line++;
      column = 0;
    } else {
      column++;
    }
  }

  /** The byte this far past the position, reading more if need be; -1 past the end. */
  private int peek(int ahead) throws IOException {
    while (position + ahead >= limit) {
      if (limit == buffer.length) {
        makeRoom();
      }
      int count = in.read(buffer, limit, buffer.length - limit);
      if (count < 0) {
        return -1;
      }
      limit += count;
      allowance -= count;
      if (allowance < 0) {
        throw new TooLong();
      }
    }
    return buffer[position + ahead] & 0xff;
  }

  private void makeRoom() {
    int kept = limit - position;
    int size = kept > buffer.length / 2 ? Math.min(buffer.length * 2, Json.MAX_BYTES + 1) : 0;
    if (size > buffer.length) {
      buffer = Arrays.copyOfRange(buffer, position, position + size);
    } else {
      System.arraycopy(buffer, position, buffer, 0, kept);
    }
    position = 0;
    limit = kept;
  }
}
