package io.fleetwatch.streams.study;

import io.fleetwatch.schemas.fleets.Run;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The limits that a study's runs state. Each is that of the latest run to state it. */
final class StatedLimits {
  private final SortedMap<TrialPlace, Double> maxLag = new TreeMap<>();
  private final SortedMap<TrialPlace, Double> maxBreach = new TreeMap<>();
  private final SortedMap<TrialPlace, Double> costWeight = new TreeMap<>();

  void add(TrialPlace place, Run run) {
    maxLag.compute(place, (same, old) -> run.getMaxLagSeconds());
    maxBreach.compute(place, (same, old) -> run.getMaxBreachPercent());
    costWeight.compute(place, (same, old) -> run.getCostWeight());
  }

  void remove(TrialPlace place) {
    maxLag.remove(place);
    maxBreach.remove(place);
    costWeight.remove(place);
  }

  StudyLimits latest() {
    return new StudyLimits(last(maxLag), last(maxBreach), last(costWeight));
  }

  private static @Nullable Double last(SortedMap<TrialPlace, Double> values) {
    return values.isEmpty() ? null : values.get(values.lastKey());
  }
}
