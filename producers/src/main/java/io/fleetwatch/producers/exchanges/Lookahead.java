package io.fleetwatch.producers.exchanges;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.fleetwatch.producers.memory.Lease;
import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A file's text from one position on. What has been read past that position is kept, and charged
 * for, so that it can be read again after a damaged line.
 */
final class Lookahead {
  /** The whole text is over its limit. */
  static final class FileTooLong extends IOException {
    private static final long serialVersionUID = 1;
  }

  /** One exchange is over {@link Json#MAX_BYTES}. */
  static final class ExchangeTooLong extends IOException {
    private static final long serialVersionUID = 1;
  }

  /** Text is kept in strings, which take one byte for each character where they can. */
  private record Block(String text, long heapSize) {}

  private final Reader source;
  private final Lease memory;
  private final char[] buffer = new char[1 << 15];
  private final ByteBuffer narrowed = ByteBuffer.allocate(buffer.length);
  private final List<Block> blocks = new ArrayList<>();
  private long allowance;

  /** The length of the block in {@link #buffer} that there was no room for. */
  private int waiting;

  /** The position, within the first block. */
  private int start;

  private int lineEnd;
  private long line = 1;
  private long column;

  Lookahead(Reader source, long maxLength, Lease whole) {
    this.source = source;
    this.allowance = maxLength;
    this.memory = whole.part();
  }

  long line() {
    return line;
  }

  long column() {
    return column;
  }

  /** The character this far past the position; -1 past the end. */
  int peek(long ahead) throws IOException {
    long at = start + ahead;
    for (int i = 0; has(i); i++) {
      String text = blocks.get(i).text();
      if (at < text.length()) {
        return text.charAt((int) at);
      }
      at -= text.length();
    }
    return -1;
  }

  /** Moves the position over characters that have been read. */
  void skip(long count) {
    int passed = 0;
    for (long left = count; left > 0; ) {
      Block block = blocks.get(passed);

      int end = (int) Math.min(lineEnd(block.text()), start + left);
      left -= end - start;
      column += end - start;
      start = end;
      if (block.text().charAt(end - 1) == '\n') {
        line++;
        column = 0;
      }
      if (end == block.text().length()) {
        memory.resize(memory.held() - block.heapSize());
        passed++;
        start = 0;
        lineEnd = 0;
      }
    }
    blocks.subList(0, passed).clear();
  }

  /** Moves the position to the start of the next line, keeping nothing on the way. */
  void skipLine() throws IOException {
    for (long from = line; line == from && has(0); ) {
      skip((long) lineEnd(blocks.get(0).text()) - start);
    }
  }

  /** Reads from the position on, without moving it. */
  Reader reader() {
    return new Reader() {
      private int block;
      private int at = start;
      private long total;

      @Override
      public int read(char[] into, int offset, int length) throws IOException {
        if (total >= Json.MAX_BYTES) {
          throw new ExchangeTooLong();
        }
        if (!has(block)) {
          return -1;
        }
        String text = blocks.get(block).text();
        int count = Math.min(length, text.length() - at);
        text.getChars(at, at + count, into, offset);
        total += count;
        at += count;
        if (at == text.length()) {
          block++;
          at = 0;
        }
        return count;
      }

      @Override
      public void close() {}
    };
  }

  /** Just past the next line feed in the position's block, or the block's end. */
  private int lineEnd(String text) {
    if (lineEnd <= start) {
      int lineFeed = text.indexOf('\n', start);
      lineEnd = lineFeed < 0 ? text.length() : lineFeed + 1;
    }
    return lineEnd;
  }

  /** Whether a string of the buffer's characters takes a byte for each. */
  private boolean isNarrow(int length) {
    return ISO_8859_1
        .newEncoder()
        .encode(CharBuffer.wrap(buffer, 0, length), narrowed.clear(), true)
        .isUnderflow();
  }

  /** Whether there is such a block, reading it if it is the next. */
  private boolean has(int block) throws IOException {
    if (block < blocks.size()) {
      return true;
    }
    if (allowance < 0) {
      throw new FileTooLong();
    }
    int length = waiting > 0 ? waiting : source.read(buffer);
    if (length < 0) {
      return false;
    }
    long heapSize = 2 * HeapSize.OBJECT + (isNarrow(length) ? length : 2L * length);
    waiting = length;
    memory.take(heapSize);
    waiting = 0;
    allowance -= length;
    blocks.add(new Block(new String(buffer, 0, length), heapSize));
    return true;
  }
}
