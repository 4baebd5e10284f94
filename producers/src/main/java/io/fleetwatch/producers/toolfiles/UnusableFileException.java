package io.fleetwatch.producers.toolfiles;

/** A tool's file is recognised, but can't give what is needed. The message names the remedy. */
public final class UnusableFileException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int line;

  UnusableFileException(String cause) {
    this(0, cause);
  }

  UnusableFileException(int line, String cause) {
    super(cause, null, false, false);
    this.line = line;
  }

  /** The line at fault, or 0 for the whole file. */
  public int line() {
    return line;
  }
}
