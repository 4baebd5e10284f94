package io.fleetwatch.streams.study;

import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.Trial;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Gathers a study's trials by configuration, and renews the standings that they change. */
final class Standings {
  private final Map<String, ConfigTrials> configs = new HashMap<>();
  private final Map<String, Integer> trialsByMix = new TreeMap<>();
  private final SortedMap<String, List<String>> missingMixes = new TreeMap<>();
  private final StandingOrder order = new StandingOrder();
  private final Set<String> changed = new TreeSet<>();

  /** The mixes that the standings were held to. */
  private Set<String> mixes = Set.of();

  void count(JudgedTrial judged, int change) {
    Trial trial = judged.trial();
    configs.computeIfAbsent(trial.getConfig(), name -> new ConfigTrials()).count(judged, change);
    trialsByMix.merge(trial.getMix(), change, (a, b) -> a + b == 0 ? null : a + b);
    changed.add(trial.getConfig());
  }

  /** Brings the standings up to date with the trials. */
  StandingOrder renew(@Nullable Double costWeight) {
    if (!mixes.equals(trialsByMix.keySet())) {
      mixes = new TreeSet<>(trialsByMix.keySet());
      changed.addAll(configs.keySet());
    }
    changed.forEach(name -> order.put(name, renewed(name)));
    changed.clear();
    order.weighBy(costWeight);
    return order;
  }

  /** How many configurations there were at the last renewal. */
  int size() {
    return configs.size();
  }

  /** The mixes that each configuration had not run by then, for those that missed any. */
  SortedMap<String, List<String>> missingMixes() {
    return missingMixes;
  }

  private @Nullable ConfigStanding renewed(String name) {
    ConfigTrials own = Objects.requireNonNull(configs.get(name));
    missingMixes.remove(name);
    if (own.isEmpty()) {
      configs.remove(name);
      return null;
    }
    List<String> missing = own.missing(mixes);
    if (!missing.isEmpty()) {
      missingMixes.put(name, missing);
    }
    return own.standing(missing);
  }
}
