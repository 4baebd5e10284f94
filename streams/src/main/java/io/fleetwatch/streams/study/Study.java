package io.fleetwatch.streams.study;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.TrialMeasurement;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * One study's result.
 *
 * @param trials in the order that they started
 */
public record Study(List<Trial> trials, Ranking ranking) {
  private static final Comparator<TrialMeasurement> BY_START =
      Comparator.comparing(
          TrialMeasurement::getTrial,
          Comparator.comparing(Trial::getStart).thenComparing(trial -> Keys.of(trial)));

  /** The key of the ranking that a trial belongs to. */
  public static String keyOf(TrialMeasurement measurement) {
    Trial trial = measurement.getTrial();
    return Keys.join(trial.getFleet().getNamespace(), trial.getStudy());
  }

  /**
   * Judges and ranks the trials of one study, of which there must be at least one. Each limit is
   * the override, or else that of the latest run to state it.
   */
  public static Study of(Collection<TrialMeasurement> measurements, StudyLimits overrides) {
    List<TrialMeasurement> ordered = measurements.stream().sorted(BY_START).toList();
    StudyLimits stated = StudyLimits.UNSET;
    for (TrialMeasurement measurement : ordered) {
      Run run = measurement.getRun();
      stated =
          new StudyLimits(run.getMaxLagSeconds(), run.getMaxBreachPercent(), run.getCostWeight())
              .or(stated);
    }
    StudyLimits limits = overrides.or(stated);
    List<Trial> trials = ordered.stream().map(trial -> Gate.judge(trial, limits)).toList();
    Standings standings = new Standings(trials, limits.costWeight());
    ConfigStanding best = standings.configs().get(0);
    Ranking ranking =
        Ranking.newBuilder()
            .setNamespace(trials.get(0).getFleet().getNamespace())
            .setStudy(trials.get(0).getStudy())
            .setWinner(best.getFeasible() ? best.getConfig() : null)
            .setLimitSeconds(limits.lagLimit())
            .setMaxBreachPercent(limits.maxBreachPercent())
            .setCostWeight(limits.costWeight())
            .setConfigs(standings.configs())
            .setFamilies(standings.families())
            .setWarnings(Warnings.of(ordered, trials, standings, limits.lagLimit()))
            .setTime(trials.stream().map(Trial::getEnd).max(Instant::compareTo).orElseThrow())
            .setSettled(trials.stream().allMatch(Trial::getSettled))
            .build();
    return new Study(trials, ranking);
  }
}
