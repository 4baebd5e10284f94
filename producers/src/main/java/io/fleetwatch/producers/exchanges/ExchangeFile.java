package io.fleetwatch.producers.exchanges;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * Reads recorded exchanges one at a time: JSON Lines, a JSON array, single objects, or SageMaker
 * Data Capture; plain or gzip, in any Unicode encoding. It holds one exchange in memory.
 */
public final class ExchangeFile implements Closeable {
  /** What one line of the file, or one object that starts on it, turned out to be. */
  public sealed interface Item {
    long line();
  }

  public record Good(long line, Exchange exchange) implements Item {}

  /** The reason never quotes a prompt. */
  public record Bad(long line, String reason) implements Item {}

  private final long maxBytes;
  private InputStream in;
  private @Nullable FileSplitter splitter;
  private boolean ended;

  private ExchangeFile(InputStream in, long maxBytes) {
    this.in = in;
    this.maxBytes = maxBytes;
  }

  /** Closing the file closes the stream. */
  public static ExchangeFile open(InputStream in) {
    return open(in, Long.MAX_VALUE);
  }

  /** The same, ending with a {@link Bad} item if there is more text than {@code maxBytes}. */
  public static ExchangeFile open(InputStream in, long maxBytes) {
    return new ExchangeFile(in, maxBytes);
  }

  /**
   * The next item, or null at the end.
   *
   * @throws IOException if the stream fails; what is wrong with its content is a {@link Bad} item
   */
  public @Nullable Item next() throws IOException {
    if (ended) {
      return null;
    }
    try {
      if (splitter == null) {
        in = Utf8Input.of(in);
        splitter = new FileSplitter(in, maxBytes);
      }
      FileSplitter.Slice slice = splitter.next();
      ended = slice == null;
      return slice == null ? null : new Good(line(), ExchangeParser.parse(slice));
    } catch (UnreadableException e) {
      return new Bad(line(), String.valueOf(e.getMessage()));
    } catch (FileSplitter.TooLong e) {
      ended = true;
      return new Bad(
          line(),
          "the text runs past the limit of " + (maxBytes >> 20) + " MiB; send the rest apart");
    } catch (ZipException | EOFException e) {
      ended = true;
      return new Bad(line(), "the gzip data is damaged or cut short, so the rest can't be read");
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private long line() {
    return splitter == null ? 1 : splitter.line();
  }
}
