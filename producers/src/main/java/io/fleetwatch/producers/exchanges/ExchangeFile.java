package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.fleetwatch.producers.memory.HeapShares;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.OverBudgetException;
import io.fleetwatch.producers.text.Gzip;
import io.fleetwatch.producers.text.TextInput;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads recorded exchanges one at a time: JSON Lines, a JSON array, single objects, or SageMaker
 * Data Capture; plain or gzip, in any Unicode encoding. It holds one exchange in memory.
 *
 * <p>Jackson reads each object and finds its end. It cannot go on after a syntax error, so each
 * object gets a parser of its own, and after an error the next one starts on a later line.
 */
public final class ExchangeFile implements Closeable {
  private static final int BYTE_ORDER_MARK = 0xfeff;
  private static final int MAX_BLANKS = 1024;

  /** What one line of the file, or one object that starts on it, turned out to be. */
  public sealed interface Item {
    long line();
  }

  public record Good(long line, Exchange exchange) implements Item {}

  /** The reason never quotes a prompt. */
  public record Bad(long line, String reason) implements Item {}

  /** A batch job's line, held until its other half comes. See {@link #pairingIn}. */
  public record Held(long line) implements Item {}

  private InputStream in;
  private final long maxLength;
  private final Lease memory;
  private final Lease reading;
  private final JsonParsers json;
  private @Nullable Lookahead opened;
  private @Nullable BatchPairs batches;
  private String name = "";
  private Lease latest;
  private long line = 1;
  private boolean inArray;
  private boolean isJsonLines;
  private boolean gzipDamaged;
  private boolean ended;

  private ExchangeFile(InputStream in, long maxLength, Lease memory) {
    this.in = in;
    this.maxLength = maxLength;
    this.memory = memory;
    this.reading = memory.part();
    this.latest = reading.part();
    this.json = new JsonParsers(reading);
  }

  /** For a command, which has the heap to itself. Closing the file closes the stream. */
  public static ExchangeFile open(InputStream in) {
    return open(in, Long.MAX_VALUE, HeapShares.forCommand().lease());
  }

  /**
   * For a service. It ends with a {@link Bad} item after {@code maxLength} characters.
   *
   * @param memory is charged for the file, and for the reading of its exchanges
   */
  public static ExchangeFile open(InputStream in, long maxLength, Lease memory) {
    return new ExchangeFile(in, maxLength, memory);
  }

  /** Reads batch jobs' lines too. One that completes a pair is that pair's exchange. */
  public ExchangeFile pairingIn(BatchPairs batches, String name) {
    this.batches = batches;
    this.name = name;
    return this;
  }

  /**
   * The next item, or null at the end.
   *
   * @throws IOException if the stream fails; what is wrong with its content is a {@link Bad} item
   * @throws OverBudgetException if other work has the memory, so that a later try may succeed
   */
  public @Nullable Item next() throws IOException {
    if (ended) {
      return null;
    }
    latest.close();
    latest = reading.part();
    if (opened == null) {
      in = Gzip.unzippedUpToDamage(in, () -> gzipDamaged = true);
      opened = new Lookahead(TextInput.reader(in), maxLength, reading);
    }
    try {
      Item item = item(opened);
      ended = item == null || (item instanceof Bad && gzipDamaged && opened.peek(0) < 0);
      return ended && gzipDamaged
          ? new Bad(line, "the gzip data is damaged or cut short, so the rest can't be read")
          : item;
    } catch (Lookahead.FileTooLong e) {
      ended = true;
      return new Bad(
          line,
          "the text runs past the limit of " + (maxLength >> 20) + " MiB; send the rest apart");
    }
  }

  @Override
  public void close() throws IOException {
    reading.close();
    in.close();
  }

  private @Nullable Item item(Lookahead text) throws IOException {
    for (int c; (c = text.peek(0)) >= 0; text.skip(1)) {
      line = text.line();
      if (c == '{') {
        return object(text);
      } else if (inArray ? c == ']' : c == '[' && !isJsonLines && opensArray(text)) {
        inArray = !inArray;
      } else if (c > ' ' && c != ',' && c != BYTE_ORDER_MARK) {
        skipOther(text);
        return new Bad(line, Json.NOT_AN_OBJECT);
      }
    }
    if (inArray) {
      inArray = false;
      return new Bad(line, "the array is never closed, so the file may be cut short");
    }
    return null;
  }

  private Item object(Lookahead text) throws IOException {
    boolean pretty = text.peek(1) == '\n' || text.peek(1) == '\r';
    isJsonLines |= !pretty && !inArray;
    ExchangeParser exchange = new ExchangeParser(json, latest);
    String damage;
    try {
      Item item = exchange(exchange, text);
      text.skip(exchange.length());
      return item;
    } catch (JsonProcessingException e) {
      damage = isCutOff(e, text, pretty) ? Json.ENDS_EARLY : JsonParsers.describe(e);
    } catch (Lookahead.ExchangeTooLong e) {
      damage = Json.TOO_LARGE;
    } catch (OverBudgetException e) {
      if (e.fitsAlone()) {
        throw e;
      }
      damage = String.valueOf(e.getMessage());
    }
    latest.close();
    return new Bad(line, damage + skipDamaged(text, pretty));
  }

  private Item exchange(ExchangeParser exchange, Lookahead text) throws IOException {
    try {
      ParsedLine parsed = exchange.parse(text::reader, memory);
      if (parsed instanceof ParsedLine.Whole whole) {
        return new Good(line, whole.exchange());
      }
      if (batches == null) {
        return new Bad(line, ExchangeParser.NO_REQUEST);
      }
      Optional<Exchange> paired = batches.pair(name, line, (ParsedLine.Half) parsed, latest);
      return paired.isPresent() ? new Good(line, paired.get()) : new Held(line);
    } catch (UnreadableException e) {
      return new Bad(line, String.valueOf(e.getMessage()));
    }
  }

  /** Jackson reads on past the end of a line that was cut off, and blames what it finds there. */
  private static boolean isCutOff(JsonProcessingException e, Lookahead text, boolean pretty)
      throws IOException {
    if (e.getLocation() == null || e instanceof StreamConstraintsException) {
      return false;
    }
    int blamed = text.peek(e.getLocation().getCharOffset());
    boolean startsAnother = blamed == '{' && e.getLocation().getColumnNr() == 1;
    return blamed < 0
        || blamed == '\n'
        || blamed == '\r'
        || startsAnother
        || (!pretty && e.getLocation().getLineNr() > 1);
  }

  /**
   * Moves to the next line; or, among indented lines, to the next that starts a sibling.
   *
   * @return words for what else that may have cost
   */
  private String skipDamaged(Lookahead text, boolean pretty) throws IOException {
    long indent = text.column();
    text.skipLine();
    if (!pretty && !inArray) {
      return "";
    }
    for (int c; (c = text.peek(0)) >= 0 && (c != '{' || text.column() > indent); ) {
      if (c <= ' ') {
        text.skip(1);
      } else {
        text.skipLine();
      }
    }
    boolean restIsLost = inArray && text.peek(0) < 0;
    inArray &= !restIsLost;
    return restIsLost ? "; nothing after it in the array was read" : "";
  }

  private void skipOther(Lookahead text) throws IOException {
    if (!inArray) {
      text.skipLine();
      return;
    }
    int depth = 0;
    for (int c; (c = text.peek(0)) >= 0; text.skip(1)) {
      if (depth == 0 ? c == '\n' || c == ',' || c == ']' : c == '\n') {
        break;
      }
      depth += c == '[' ? 1 : c == ']' ? -1 : 0;
    }
  }

  /** A log's line may start with a bracket too. */
  private static boolean opensArray(Lookahead text) throws IOException {
    int ahead = 1;
    while (ahead < MAX_BLANKS && text.peek(ahead) >= 0 && text.peek(ahead) <= ' ') {
      ahead++;
    }
    return text.peek(ahead) == '{' || text.peek(ahead) == ']';
  }
}
