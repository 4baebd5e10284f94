package io.fleetwatch.streams.study;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.FamilyStanding;
import io.fleetwatch.schemas.lag.Trial;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Orders a study's configurations and families, best first. */
final class Standings {
  /** Figures that differ beyond this many decimals differ only by the rounding of their terms. */
  private static final int EXACT_DECIMALS = 9;

  private static final double EXACT_SCALE = Math.pow(10, EXACT_DECIMALS);
  private static final double UNKNOWN = Double.POSITIVE_INFINITY;

  /**
   * The study as it stands.
   *
   * @param missingMixes the mixes that each configuration did not run, for those that missed any
   */
  record Order(
      List<ConfigStanding> configs,
      List<FamilyStanding> families,
      SortedMap<String, List<String>> missingMixes) {}

  /**
   * A standing, with the figures that place it. Lower is better, and unknown is last.
   *
   * @param tieBreak the cost; or the worst decision lag where breach is unknown, since the cheaper
   *     configuration may then be the one that did less
   */
  private record Entry(
      ConfigStanding config, FamilyStanding asFamily, double breach, double tieBreak) {
    static Entry of(ConfigStanding config) {
      Double breach = config.getBreachPercent();
      Double tieBreak = breach == null ? config.getWorstDecisionLagSeconds() : config.getCost();
      return new Entry(
          config, familyOf(config), rounded(breach, 1), rounded(tieBreak, EXACT_DECIMALS));
    }

    boolean isWeighed() {
      return config.getFeasible() && breach != UNKNOWN && tieBreak != UNKNOWN;
    }

    double score(@Nullable Double weight, double dearest) {
      if (weight == null || !isWeighed()) {
        return UNKNOWN;
      }
      double relativeCost = dearest > 0 ? tieBreak / dearest : 0;
      double score =
          (1 - weight) * requireNonNull(config.getBreachPercent()) / 100 + weight * relativeCost;
      return Math.rint(score * EXACT_SCALE);
    }
  }

  private final Map<String, ConfigTrials> configs = new HashMap<>();
  private final Map<String, Integer> trialsByMix = new TreeMap<>();
  private final SortedMap<String, List<String>> missingMixes = new TreeMap<>();

  /** Kept in the last order, which takes one pass to sort again. */
  private final List<Entry> entries = new ArrayList<>();

  private final Set<String> changed = new HashSet<>();

  /** The mixes that the entries were held to. */
  private Set<String> mixes = Set.of();

  void count(JudgedTrial judged, int change) {
    Trial trial = judged.trial();
    configs.computeIfAbsent(trial.getConfig(), name -> new ConfigTrials()).count(judged, change);
    trialsByMix.merge(trial.getMix(), change, (a, b) -> a + b == 0 ? null : a + b);
    changed.add(trial.getConfig());
  }

  Order order(@Nullable Double costWeight) {
    renewEntries();
    // Cost is scaled by the weighed configurations alone, so no other can reorder them.
    double dearest =
        entries.stream().filter(Entry::isWeighed).mapToDouble(Entry::tieBreak).max().orElse(0);
    entries.sort(
        comparing((Entry entry) -> !entry.config().getFeasible())
            .thenComparingDouble(entry -> entry.score(costWeight, dearest))
            .thenComparingDouble(Entry::breach)
            .thenComparingDouble(Entry::tieBreak)
            .thenComparing(entry -> entry.config().getConfig()));
    Set<String> placed = new HashSet<>();
    return new Order(
        entries.stream().map(Entry::config).toList(),
        entries.stream().map(Entry::asFamily).filter(f -> placed.add(f.getFamily())).toList(),
        missingMixes);
  }

  private void renewEntries() {
    if (!mixes.equals(trialsByMix.keySet())) {
      mixes = new TreeSet<>(trialsByMix.keySet());
      changed.addAll(configs.keySet());
    }
    entries.removeIf(entry -> changed.contains(entry.config().getConfig()));
    for (String name : changed) {
      ConfigTrials own = requireNonNull(configs.get(name));
      missingMixes.remove(name);
      if (own.isEmpty()) {
        configs.remove(name);
        continue;
      }
      List<String> missing = own.missing(mixes);
      if (!missing.isEmpty()) {
        missingMixes.put(name, missing);
      }
      entries.add(Entry.of(own.standing(missing)));
    }
    changed.clear();
  }

  private static FamilyStanding familyOf(ConfigStanding best) {
    return FamilyStanding.newBuilder()
        .setFamily(best.getFamily())
        .setBestConfig(best.getConfig())
        .setFeasible(best.getFeasible())
        .setWorstMix(best.getWorstMix())
        .setBreachPercent(best.getBreachPercent())
        .setBreachSource(best.getBreachSource())
        .setCost(best.getCost())
        .build();
  }

  private static double rounded(@Nullable Double value, int decimals) {
    return value == null
        ? UNKNOWN
        : BigDecimal.valueOf(value).setScale(decimals, RoundingMode.HALF_UP).doubleValue();
  }
}
