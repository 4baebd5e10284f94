package io.fleetwatch.producers.exchanges;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.fleetwatch.producers.memory.Lease;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Cuts a response body, arriving in pieces of any size, into its JSON objects. The first byte tells
 * server-sent events from JSON, which may be one object, an array of them, or one after another.
 */
final class Framer {
  private static final byte[] DATA = "data:".getBytes(US_ASCII);

  /** Takes one object, and changes nothing if it can't. */
  interface Sink {
    void accept(byte[] bytes, int offset, int length) throws UnreadableException;
  }

  private enum Mode {
    UNDECIDED,
    JSON,
    EVENTS,
    ABANDONED
  }

  private final Sink sink;
  private final Consumer<String> faults;
  private final JsonScanner scanner = new JsonScanner();

  /** The unfinished object or line. */
  private final Pending partial;

  /** The lines so far of an event whose data did not fit on one. */
  private final Pending event;

  private Mode mode = Mode.UNDECIDED;
  private boolean afterReturn;
  private boolean delivered;

  Framer(Sink sink, Consumer<String> faults, Lease memory) {
    this.partial = new Pending(memory.part());
    this.event = new Pending(memory.part());
    this.sink = sink;
    this.faults = faults;
  }

  void feed(byte[] bytes, int offset, int length) {
    int at = offset;
    int end = offset + length;
    while (mode == Mode.UNDECIDED && at < end) {
      // Bytes are signed, so this skips a byte-order mark along with white space.
      if (bytes[at] <= ' ') {
        at++;
      } else {
        mode = bytes[at] == '{' || bytes[at] == '[' ? Mode.JSON : Mode.EVENTS;
      }
    }
    while (at < end && mode != Mode.ABANDONED) {
      at = mode == Mode.JSON ? feedJson(bytes, at, end) : feedEvents(bytes, at, end);
    }
  }

  /** A stream that is cut off loses its unfinished chunk, which is no fault of the server's. */
  void end() {
    if (mode == Mode.EVENTS && partial.size > 0) {
      line(partial.bytes, 0, partial.size);
    }
    if (mode == Mode.EVENTS && event.size > 0) {
      deliver(event.bytes, 0, event.size, true);
    }
    if (!delivered && (mode == Mode.EVENTS || partial.size > 0)) {
      faults.accept(
          mode == Mode.JSON ? Json.ENDS_EARLY : "neither JSON nor a stream of JSON events");
    }
    stop();
  }

  private int feedJson(byte[] bytes, int from, int end) {
    if (!scanner.isOpen() && bytes[from] != '{') {
      return from + 1;
    }
    int to = scanner.scan(bytes, from, end);
    if (scanner.isTooDeep()) {
      abandon(Json.TOO_DEEP);
    } else if (!scanner.isOpen() && partial.size == 0) {
      deliver(bytes, from, to - from, false);
    } else if (keep(partial, bytes, from, to)
        && (!scanner.isOpen() || (scanner.isInString() && bytes[to - 1] == '\n'))) {
      deliver(partial.bytes, 0, partial.size, false);
      partial.size = 0;
      scanner.reset();
    }
    return to;
  }

  private int feedEvents(byte[] bytes, int from, int end) {
    boolean secondHalf = afterReturn && bytes[from] == '\n';
    afterReturn = false;
    if (secondHalf) {
      return from + 1;
    }
    int to = from;
    while (to < end && bytes[to] != '\n' && bytes[to] != '\r') {
      to++;
    }
    if (to == end) {
      keep(partial, bytes, from, to);
      return end;
    }
    afterReturn = bytes[to] == '\r';
    if (partial.size == 0) {
      line(bytes, from, to);
    } else if (keep(partial, bytes, from, to)) {
      line(partial.bytes, 0, partial.size);
      partial.size = 0;
    }
    return to + 1;
  }

  /** Nearly every event is one line, so a line is tried alone before any is joined to the next. */
  private void line(byte[] bytes, int from, int to) {
    if (from == to && event.size > 0) {
      deliver(event.bytes, 0, event.size, false);
      event.size = 0;
    }
    int at = from + DATA.length;
    if (at > to || !Arrays.equals(bytes, from, at, DATA, 0, DATA.length)) {
      return;
    }
    while (at < to && bytes[at] == ' ') {
      at++;
    }
    if (event.size > 0 || (at < to && bytes[at] == '{' && !deliver(bytes, at, to - at, true))) {
      keep(event, bytes, at, to);
    }
  }

  private boolean deliver(byte[] bytes, int offset, int length, boolean tentative) {
    try {
      sink.accept(bytes, offset, length);
      delivered = true;
      return true;
    } catch (UnreadableException e) {
      if (!tentative) {
        faults.accept(String.valueOf(e.getMessage()));
      }
      return false;
    }
  }

  private boolean keep(Pending pending, byte[] bytes, int from, int to) {
    if (to - from > Json.MAX_BYTES - pending.size) {
      abandon("one JSON value is " + Json.TOO_LARGE);
      return false;
    }
    pending.append(bytes, from, to - from);
    return true;
  }

  void abandon(String fault) {
    faults.accept(fault);
    stop();
  }

  private void stop() {
    mode = Mode.ABANDONED;
    partial.release();
    event.release();
  }

  private static final class Pending {
    private final Lease memory;
    private byte[] bytes = new byte[0];
    private int size;

    Pending(Lease memory) {
      this.memory = memory;
    }

    void append(byte[] more, int offset, int length) {
      if (size + length > bytes.length) {
        int capacity = Math.min(Math.max(size + length, size + size / 2), Json.MAX_BYTES);
        memory.take(capacity);
        bytes = Arrays.copyOf(bytes, capacity);
        memory.resize(capacity);
      }
      System.arraycopy(more, offset, bytes, size, length);
      size += length;
    }

    void release() {
      bytes = new byte[0];
      size = 0;
      memory.close();
    }
  }
}
