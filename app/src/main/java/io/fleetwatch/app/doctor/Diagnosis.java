package io.fleetwatch.app.doctor;

/**
 * The result of one check.
 *
 * @param subject what was checked, such as "Kafka" or "fleet endpoint/chat/variant/AllTraffic"
 * @param message what was seen and, unless all is well, what to do about it
 */
public record Diagnosis(Status status, String subject, String message) {
  /** Only a failure changes {@code doctor}'s exit code. */
  public enum Status {
    OK,
    WARN,
    FAIL
  }

  static Diagnosis ok(String subject, String message) {
    return new Diagnosis(Status.OK, subject, message);
  }

  static Diagnosis warn(String subject, String message) {
    return new Diagnosis(Status.WARN, subject, message);
  }

  static Diagnosis fail(String subject, String message) {
    return new Diagnosis(Status.FAIL, subject, message);
  }
}
