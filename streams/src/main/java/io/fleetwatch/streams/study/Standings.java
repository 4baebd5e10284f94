package io.fleetwatch.streams.study;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsLast;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.FamilyStanding;
import io.fleetwatch.schemas.lag.Trial;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Orders a study's configurations and families, best first. */
final class Standings {
  private static final int REASONS_LISTED = 5;

  /** Sums that differ beyond this many decimals differ only by the order of their terms. */
  private static final int EXACT_DECIMALS = 9;

  private final Set<String> mixes = new TreeSet<>();
  private final Map<String, Set<String>> missingMixes = new TreeMap<>();
  private final List<ConfigStanding> configs = new ArrayList<>();

  Standings(List<Trial> trials, @Nullable Double costWeight) {
    trials.forEach(trial -> mixes.add(trial.getMix()));
    grouped(trials, Trial::getConfig).values().forEach(own -> configs.add(standing(own)));
    double dearest =
        configs.stream()
            .filter(config -> config.getFeasible() && config.getCost() != null)
            .mapToDouble(ConfigStanding::getCost)
            .max()
            .orElse(0);
    configs.sort(
        comparing((ConfigStanding config) -> !config.getFeasible())
            .thenComparing(ascending(config -> score(config, costWeight, dearest), EXACT_DECIMALS))
            .thenComparing(ascending(ConfigStanding::getBreachPercent, 1))
            .thenComparing(ascending(ConfigStanding::getCost, EXACT_DECIMALS))
            .thenComparing(ConfigStanding::getConfig));
  }

  List<ConfigStanding> configs() {
    return List.copyOf(configs);
  }

  List<FamilyStanding> families() {
    Map<String, FamilyStanding> families = new LinkedHashMap<>();
    for (ConfigStanding config : configs) {
      families.putIfAbsent(
          config.getFamily(),
          FamilyStanding.newBuilder()
              .setFamily(config.getFamily())
              .setBestConfig(config.getConfig())
              .setFeasible(config.getFeasible())
              .setWorstMix(config.getWorstMix())
              .setBreachPercent(config.getBreachPercent())
              .setCost(config.getCost())
              .build());
    }
    return List.copyOf(families.values());
  }

  /** The mixes that each configuration did not run, for those that missed any. */
  Map<String, Set<String>> missingMixes() {
    return missingMixes;
  }

  static Map<String, List<Trial>> grouped(List<Trial> trials, Function<Trial, String> by) {
    return trials.stream().collect(groupingBy(by, TreeMap::new, toList()));
  }

  private ConfigStanding standing(List<Trial> own) {
    String name = own.get(0).getConfig();
    Map<String, List<Trial>> byMix = grouped(own, Trial::getMix);
    List<String> reasons = new ArrayList<>();
    List<Trial> failed = own.stream().filter(trial -> !trial.getFeasible()).toList();
    failed.stream()
        .limit(REASONS_LISTED)
        .forEach(trial -> reasons.add(trial.getRunId() + ": " + trial.getReason()));
    if (failed.size() > REASONS_LISTED) {
      reasons.add(failed.size() - REASONS_LISTED + " more of its trials are infeasible");
    }
    Set<String> missing = new TreeSet<>(mixes);
    missing.removeAll(byMix.keySet());
    if (!missing.isEmpty()) {
      missingMixes.put(name, missing);
      reasons.add("has no trial on mix " + Figures.list(missing));
    }
    Trial worst = worst(own);
    return ConfigStanding.newBuilder()
        .setConfig(name)
        .setFamily(own.get(0).getFamily())
        .setFeasible(reasons.isEmpty())
        .setWorstMix(worst == null ? null : worst.getMix())
        .setBreachPercent(worst == null ? null : worst.getBreachPercent())
        .setCost(cost(byMix))
        .setReasons(reasons)
        .build();
  }

  /** Null if any breach is unknown, since that trial might be the worst. */
  private static @Nullable Trial worst(List<Trial> own) {
    return own.stream().anyMatch(trial -> trial.getBreachPercent() == null)
        ? null
        : own.stream().max(comparing(Trial::getBreachPercent)).orElseThrow();
  }

  private static @Nullable Double cost(Map<String, List<Trial>> byMix) {
    double sum = 0;
    for (List<Trial> repeats : byMix.values()) {
      if (repeats.stream().anyMatch(trial -> trial.getCost() == null)) {
        return null;
      }
      sum += repeats.stream().mapToDouble(Trial::getCost).average().orElseThrow();
    }
    return sum;
  }

  /** Cost is scaled by feasible configurations alone, so an infeasible one reorders nothing. */
  private static @Nullable Double score(
      ConfigStanding config, @Nullable Double weight, double dearest) {
    if (weight == null
        || !config.getFeasible()
        || config.getBreachPercent() == null
        || config.getCost() == null) {
      return null;
    }
    double relativeCost = dearest > 0 ? config.getCost() / dearest : 0;
    return (1 - weight) * config.getBreachPercent() / 100 + weight * relativeCost;
  }

  /** Lower first, to so many decimals, and unknown last. */
  private static Comparator<ConfigStanding> ascending(
      Function<ConfigStanding, @Nullable Double> figure, int decimals) {
    Comparator<BigDecimal> order = nullsLast(naturalOrder());
    return (a, b) ->
        order.compare(rounded(figure.apply(a), decimals), rounded(figure.apply(b), decimals));
  }

  private static @Nullable BigDecimal rounded(@Nullable Double value, int decimals) {
    return value == null
        ? null
        : BigDecimal.valueOf(value).setScale(decimals, RoundingMode.HALF_UP);
  }
}
