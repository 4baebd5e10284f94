package io.fleetwatch.producers.recordings;

/** A value, a row or a whole table can't be read. The message says why and what would fix it. */
public final class BadInput extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int QUOTED_CHARS = 60;

  private final int line;

  public BadInput(String cause) {
    this(0, cause);
  }

  BadInput(int line, String cause) {
    super(cause, null, false, false);
    this.line = line;
  }

  /** The line at fault, or 0 if the thrower didn't know it. */
  public int line() {
    return line;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  static String quote(String value) {
    return '"'
        + (value.length() > QUOTED_CHARS ? value.substring(0, QUOTED_CHARS) + "..." : value)
        + '"';
  }
}
