package io.fleetwatch.streams.study;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.TrialMeasurement;
import java.util.Collection;
import java.util.List;

/**
 * One study's result.
 *
 * @param trials in the order that they started
 */
public record Study(List<Trial> trials, Ranking ranking) {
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
    IncrementalStudy study = new IncrementalStudy(overrides);
    measurements.forEach(measurement -> study.put(Integer.toString(study.size()), measurement));
    return new Study(
        study.judge().stream().map(JudgedTrial::trial).toList(), study.ranking(Integer.MAX_VALUE));
  }
}
