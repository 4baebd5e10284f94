package io.fleetwatch.producers.recordings;

import java.io.IOException;
import java.io.Reader;

/** A table's text, with a limit on how much of it a parser may gather for one row. */
final class RowReader extends Reader {
  static final int MAX_ROW_CHARS = 1_000_000;

  /** Parsers read this far ahead at most. */
  private static final int READ_AHEAD = 16_384;

  private final Reader text;
  private final boolean json;
  private boolean atLineStart = true;
  private long room = Long.MAX_VALUE;
  private int line;

  RowReader(Reader text, boolean json) {
    this.text = text;
    this.json = json;
  }

  static BadInput tooLong(int line) {
    return new BadInput(line, "the row is longer than the limit of a million characters");
  }

  /** The limit holds from here. */
  void startRow(int line) {
    this.line = line;
    this.room = MAX_ROW_CHARS + READ_AHEAD;
  }

  @Override
  public int read(char[] chars, int offset, int length) throws IOException {
    int kept = 0;
    while (kept == 0 && length > 0) {
      int count = text.read(chars, offset, length);
      if (count < 0) {
        return -1;
      }
      for (int i = offset; i < offset + count; i++) {
        char c = chars[i];
        // Joined files have byte-order marks in the middle.
        if (c != '\uFEFF') {
          // As a comment, the fence of JSON that was pasted from Markdown keeps its line.
          chars[offset + kept++] = json && atLineStart && c == '`' ? '#' : c;
          atLineStart = c == '\n' || c == '\r';
        }
      }
    }
    room -= kept;
    if (room < 0) {
      throw tooLong(line);
    }
    return kept;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
