package io.fleetwatch.producers.recordings;

/** Something wrong or doubtful in a recording, and where it is. */
public record Problem(Severity severity, Place place, String cause) {
  /** What a problem does to the result. */
  public enum Severity {
    /** Something that holds no data was passed over, so the result is the same without it. */
    NOTE,
    /** The input was read, on an assumption that the cause states. */
    WARNING,
    /** Some data is missing from the result. */
    ERROR,
    /** Any result would mislead. */
    FATAL
  }

  public static Problem note(Place place, String cause) {
    return new Problem(Severity.NOTE, place, cause);
  }

  static Problem warning(Place place, String cause) {
    return new Problem(Severity.WARNING, place, cause);
  }

  static Problem error(Place place, String cause) {
    return new Problem(Severity.ERROR, place, cause);
  }

  static Problem fatal(Place place, String cause) {
    return new Problem(Severity.FATAL, place, cause);
  }

  @Override
  public String toString() {
    return place + ": " + cause;
  }
}
