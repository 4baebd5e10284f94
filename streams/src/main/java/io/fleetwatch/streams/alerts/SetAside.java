package io.fleetwatch.streams.alerts;

import io.fleetwatch.schemas.alerts.Severity;
import java.util.Map;

/** What the {@code rule_failed} alert says. */
public final class SetAside {
  private SetAside() {}

  /**
   * Says that something is no longer judged.
   *
   * @param subject such as "Study march"
   * @param consequence a sentence on what is missing meanwhile
   * @param failure the exception, and where it was thrown
   */
  public static Concern concern(String subject, String consequence, String failure) {
    return new Concern(
        Severity.WARNING,
        subject + " is set aside, because a rule failed on it",
        "This is a fault in Fleetwatch. %s Everything else is still judged.".formatted(consequence),
        Map.of("failure", failure),
        "Report the stack trace that follows \"A rule failed\" in the log.");
  }
}
