package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.streams.lag.rules.DesiredCounts.Cause;
import io.fleetwatch.streams.lag.rules.DesiredCounts.Step;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * A change of the desired count, at some time in {@code [earliest, time]}.
 *
 * @param outside whether a schedule, a new limit or a person made it
 */
public record CountChange(
    Instant earliest, Instant time, int before, int desired, boolean outside) {
  /**
   * Those in {@code [from, to)}, by polls and activities together.
   *
   * @param externalScaler whether to credit calls to the API to the policy, whatever was recorded
   */
  public static List<CountChange> between(
      Timeline timeline, Instant from, Instant to, boolean externalScaler) {
    List<CountChange> changes = new ArrayList<>();
    for (Step step : new DesiredCounts(timeline, from, to).steps(from, to)) {
      Integer before = step.previous();
      if (before != null
          && before != step.desired()
          && step.takesEffect()
          && step.cause() != Cause.FORESHADOWED) {
        boolean isCall = step.activity() != null && step.activity().getTrigger() == Trigger.OTHER;
        boolean outside = step.cause() == Cause.OUTSIDE && !(externalScaler && isCall);
        changes.add(new CountChange(step.earliest(), step.time(), before, step.desired(), outside));
      }
    }
    return changes;
  }
}
