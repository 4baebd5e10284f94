package io.fleetwatch.producers.exchanges;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.util.zip.GZIPInputStream;

/** A file's text as a stream of UTF-8, however it was compressed and encoded. */
final class Utf8Input {
  private static final int BUFFER = 1 << 16;
  private static final int GZIP = 0x1f8b;

  private Utf8Input() {}

  static InputStream of(InputStream source) throws IOException {
    InputStream in = new BufferedInputStream(source, BUFFER);
    if (peek(in) >>> 16 == GZIP) {
      in = new BufferedInputStream(new GZIPInputStream(new NeverDry(in), BUFFER), BUFFER);
    }
    // JSON starts with an ASCII character, so zero bytes show a wide encoding that has no mark.
    int head = peek(in);
    if (head == 0xfffe0000 || (head != 0 && (head & 0xffffff) == 0)) {
      return new Transcoded(in, Charset.forName("UTF-32LE"));
    }
    if (head != 0 && head >>> 16 == 0) {
      return new Transcoded(in, Charset.forName("UTF-32BE"));
    }
    if (head >>> 16 == 0xfeff || (head != 0 && head >>> 24 == 0)) {
      return new Transcoded(in, UTF_16BE);
    }
    if (head >>> 16 == 0xfffe || (head != 0 && (head & 0xff0000) == 0)) {
      return new Transcoded(in, UTF_16LE);
    }
    return in;
  }

  /** The first four bytes, big-endian, with 0xff for any that are missing. */
  private static int peek(InputStream in) throws IOException {
    in.mark(Integer.BYTES);
    int head = 0;
    for (int i = 0; i < Integer.BYTES; i++) {
      head = (head << 8) | (in.read() & 0xff);
    }
    in.reset();
    return head;
  }

  /** The JDK takes a pipe that is empty for a moment as the end of concatenated gzip files. */
  private static final class NeverDry extends FilterInputStream {
    NeverDry(InputStream in) {
      super(in);
    }

    @Override
    public int available() {
      return 1;
    }
  }

  private static final class Transcoded extends InputStream {
    private final Reader text;
    private final char[] chars = new char[BUFFER + 1];
    private InputStream ready = InputStream.nullInputStream();

    Transcoded(InputStream in, Charset charset) {
      this.text = new InputStreamReader(in, charset);
    }

    @Override
    public int read() throws IOException {
      return refill() ? ready.read() : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return refill() ? ready.read(bytes, offset, length) : -1;
    }

    @Override
    public void close() throws IOException {
      text.close();
    }

    private boolean refill() throws IOException {
      if (ready.available() == 0) {
        int count = text.read(chars, 0, BUFFER);
        if (count < 0) {
          return false;
        }
        if (Character.isHighSurrogate(chars[count - 1])) {
          count += Math.max(0, text.read(chars, count, 1));
        }
        ready = new ByteArrayInputStream(new String(chars, 0, count).getBytes(UTF_8));
      }
      return true;
    }
  }
}
