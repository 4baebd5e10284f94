package io.fleetwatch.streams.replay;

import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.TrialMeasurement;
import io.fleetwatch.streams.elasticity.Elasticity;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One policy's day, which is to a replay what a trial is to a study.
 *
 * @param breachPercent the share of the demand that came while too few were in service
 * @param worst the wait that the day is judged by, if there was any
 */
public record ModelledDay(
    Instant from,
    Instant to,
    double breachPercent,
    Elasticity elasticity,
    @Nullable ModelledWait worst) {

  /** The longest that ended in a decision or passed the limit, or failing those, the longest. */
  static @Nullable ModelledWait worstOf(List<ModelledWait> waits, double limitSeconds) {
    return waits.stream()
        .max(
            Comparator.comparing(
                    (ModelledWait wait) ->
                        wait.outcome() == Outcome.DECIDED || wait.seconds() > limitSeconds)
                .thenComparing(ModelledWait::seconds))
        .orElse(null);
  }

  String runId(String policy) {
    return policy + " " + from;
  }

  /** Each second of demand stands for a request, since the modelled breach is no sample. */
  TrialMeasurement asTrial(FleetId fleet, String policy) {
    Outcome outcome = worst == null ? Outcome.NO_DECISION : worst.outcome();
    Trial trial =
        Trial.newBuilder()
            .setFleet(fleet)
            .setStudy("replay")
            .setRunId(runId(policy))
            .setFamily(policy)
            .setConfig(policy)
            .setMix(from.toString())
            .setStart(from)
            .setEnd(to)
            .setOnset(worst == null ? from : worst.onset())
            .setOutcome(outcome)
            .setDecisionLagSeconds(
                worst != null && outcome == Outcome.DECIDED ? worst.seconds() : null)
            .setUncertaintySeconds(0.0)
            .setBreachPercent(breachPercent)
            .setInstanceHours(elasticity.instanceHours())
            .setCost(elasticity.instanceHours())
            .setLimitSeconds(0)
            .setFeasible(false)
            .setReason("")
            .setSettled(true)
            .build();
    return TrialMeasurement.newBuilder()
        .setTrial(trial)
        .setRun(Run.newBuilder().setRunId(trial.getRunId()).build())
        .setRequests((long) elasticity.measuredSeconds())
        .build();
  }
}
