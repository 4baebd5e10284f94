package io.fleetwatch.streams.alerts;

import io.fleetwatch.schemas.alerts.Severity;
import java.util.Map;

/**
 * What a rule has to say while something is wrong.
 *
 * @param summary what happened, in one line
 * @param description what happened, in full
 * @param evidence the measurements behind it, under snake_case names
 * @param action what to do
 */
public record Concern(
    Severity severity,
    String summary,
    String description,
    Map<String, String> evidence,
    String action) {

  /** The same words at another severity. */
  public Concern at(Severity other) {
    return new Concern(other, summary, description, evidence, action);
  }
}
