package io.fleetwatch.streams.plumbing;

import java.util.Locale;

/** Why an input record becomes a dead letter. The detail names the field and its value. */
public record Rejection(Reason reason, String detail) {
  /** The kinds of fault. They label a metric, so the set is small. */
  public enum Reason {
    UNDECODABLE,
    INVALID,
    OVERSIZED,
    LATE,
    FUTURE,
    RULE_FAILED;

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static Rejection invalid(String detail) {
    return new Rejection(Reason.INVALID, detail);
  }
}
