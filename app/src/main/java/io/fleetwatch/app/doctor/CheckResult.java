package io.fleetwatch.app.doctor;

/**
 * The result of one check.
 *
 * @param subject what was checked, such as "Kafka" or "fleet endpoint/chat/variant/AllTraffic"
 * @param message what was seen and, unless all is well, what to do about it
 */
public record CheckResult(Status status, String subject, String message) {
  /** Only a failure changes {@code doctor}'s exit code. */
  public enum Status {
    OK,
    WARN,
    FAIL
  }

  static CheckResult ok(String subject, String message) {
    return new CheckResult(Status.OK, subject, message);
  }

  static CheckResult warn(String subject, String message) {
    return new CheckResult(Status.WARN, subject, message);
  }

  static CheckResult fail(String subject, String message) {
    return new CheckResult(Status.FAIL, subject, message);
  }
}
