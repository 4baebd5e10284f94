package io.fleetwatch.streams.replay;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.TrialMeasurement;
import io.fleetwatch.streams.study.Study;
import io.fleetwatch.streams.study.StudyLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Ranks policies as a study does, with each day as a traffic mix. */
public final class ReplayRanking {
  /**
   * A policy's place.
   *
   * @param rank from 1
   * @param failedDays those on which a study would find it infeasible
   * @param worstDay that of its highest breach
   */
  public record Place(String policy, int rank, List<ModelledDay> failedDays, ModelledDay worstDay) {
    public boolean isFeasible() {
      return failedDays.isEmpty();
    }
  }

  private ReplayRanking() {}

  /** The places, best first. One price applies to all, so the order does not depend on it. */
  public static List<Place> of(
      FleetId fleet, Map<String, List<ModelledDay>> policies, StudyLimits limits) {
    List<TrialMeasurement> trials = new ArrayList<>();
    policies.forEach((name, days) -> days.forEach(d -> trials.add(d.asTrial(fleet, name))));
    Study study = Study.of(trials, limits);
    Set<String> failed =
        study.trials().stream()
            .filter(trial -> !trial.getFeasible())
            .map(Trial::getRunId)
            .collect(Collectors.toSet());
    List<Place> places = new ArrayList<>();
    for (ConfigStanding standing : study.ranking().getConfigs()) {
      String name = standing.getConfig();
      List<ModelledDay> days = requireNonNull(policies.get(name));
      places.add(
          new Place(
              name,
              places.size() + 1,
              days.stream().filter(day -> failed.contains(day.runId(name))).toList(),
              days.stream()
                  .filter(day -> day.from().toString().equals(standing.getWorstMix()))
                  .findFirst()
                  .orElseThrow()));
    }
    return places;
  }
}
