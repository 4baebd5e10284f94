package io.fleetwatch.streams.study;

import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.TrialMeasurement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A study whose trials change one at a time. A change costs the same however many trials there are,
 * unless it moves the limits, which judges them all again. The result depends only on the trials
 * that the study has, not on the changes that led there.
 */
final class IncrementalStudy {
  private final StudyLimits overrides;
  private final Map<String, TrialPlace> places = new HashMap<>();
  private final Map<TrialPlace, JudgedTrial> judged = new HashMap<>();
  private final SortedMap<TrialPlace, TrialMeasurement> unjudged = new TreeMap<>();
  private final StatedLimits stated = new StatedLimits();
  private final TrialSet latest = TrialSet.byGreatest(Trial::getEnd);
  private final TrialSet unsettled = TrialSet.where(each -> !each.trial().getSettled());
  private final Standings standings = new Standings();
  private final Warnings warnings = new Warnings();
  private StudyLimits limits = StudyLimits.UNSET;

  IncrementalStudy(StudyLimits overrides) {
    this.overrides = overrides;
  }

  int size() {
    return places.size();
  }

  /** Adds a trial, or replaces the one with this id. */
  void put(String id, TrialMeasurement measurement) {
    remove(id);
    TrialPlace place = TrialPlace.of(id, measurement.getTrial());
    places.put(id, place);
    unjudged.put(place, measurement);
    stated.add(place, measurement.getRun());
  }

  void remove(String id) {
    TrialPlace place = places.remove(id);
    if (place != null) {
      stated.remove(place);
      unjudged.remove(place);
      JudgedTrial old = judged.remove(place);
      if (old != null) {
        count(old, -1);
      }
    }
  }

  /** Judges the trials that changed, and returns them in the order that they started. */
  List<JudgedTrial> judge() {
    StudyLimits inForce = overrides.or(stated.latest());
    if (!inForce.equals(limits)) {
      limits = inForce;
      for (JudgedTrial old : judged.values()) {
        count(old, -1);
        unjudged.put(old.place(), old.measurement());
      }
      judged.clear();
    }
    List<JudgedTrial> news = new ArrayList<>();
    unjudged.forEach(
        (place, measurement) ->
            news.add(new JudgedTrial(place, measurement, Gate.judge(measurement, limits))));
    unjudged.clear();
    for (JudgedTrial fresh : news) {
      judged.put(fresh.place(), fresh);
      count(fresh, 1);
    }
    return news;
  }

  /** How many configurations the last ranking was chosen from. */
  int configs() {
    return standings.size();
  }

  /**
   * The ranking of the judged trials, of which there must be at least one.
   *
   * @param most how many of the best configurations and families to list
   */
  Ranking ranking(int most) {
    Trial last = latest.first().trial();
    StandingOrder order = standings.renew(limits.costWeight());
    ConfigStanding best = order.configs(1).get(0);
    return Ranking.newBuilder()
        .setNamespace(last.getFleet().getNamespace())
        .setStudy(last.getStudy())
        .setWinner(best.getFeasible() ? best.getConfig() : null)
        .setLimitSeconds(limits.lagLimit())
        .setMaxBreachPercent(limits.maxBreachPercent())
        .setCostWeight(limits.costWeight())
        .setConfigs(order.configs(most))
        .setFamilies(order.families(most))
        .setWarnings(warnings.all(standings.missingMixes(), limits.lagLimit()))
        .setTime(last.getEnd())
        .setSettled(unsettled.size() == 0)
        .build();
  }

  private void count(JudgedTrial trial, int change) {
    latest.count(trial, change);
    unsettled.count(trial, change);
    standings.count(trial, change);
    warnings.count(trial, change);
  }
}
