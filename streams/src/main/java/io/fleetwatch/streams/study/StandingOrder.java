package io.fleetwatch.streams.study;

import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.FamilyStanding;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Keeps configurations and families in order, best first, as standings come and go. */
final class StandingOrder {
  /** Figures that differ beyond this many decimals differ only by the rounding of their terms. */
  private static final int EXACT_DECIMALS = 9;

  private static final double EXACT_SCALE = Math.pow(10, EXACT_DECIMALS);
  private static final double UNKNOWN = Double.POSITIVE_INFINITY;

  /**
   * A standing, with the figures that place it. Lower is better, and unknown is last.
   *
   * @param tieBreak the cost; or the worst decision lag where breach is unknown or omits slow
   *     requests, since the cheaper configuration may then be the one that did less
   */
  private record Entry(ConfigStanding config, double breach, boolean byLag, double tieBreak) {
    static Entry of(ConfigStanding config) {
      Double breach = config.getBreachPercent();
      boolean byLag = breach == null || Gate.omitsSlowRequests(config.getBreachSource());
      Double tieBreak = byLag ? config.getWorstDecisionLagSeconds() : config.getCost();
      return new Entry(config, rounded(breach, 1), byLag, rounded(tieBreak, EXACT_DECIMALS));
    }

    boolean isWeighed() {
      return config.getFeasible() && !byLag && tieBreak != UNKNOWN;
    }
  }

  /** All that the order of two entries depends on, besides themselves. */
  private record Scale(@Nullable Double costWeight, double dearest) {
    double score(Entry entry) {
      if (costWeight == null || !entry.isWeighed()) {
        return UNKNOWN;
      }
      double relativeCost = dearest > 0 ? entry.tieBreak() / dearest : 0;
      double breach = Objects.requireNonNull(entry.config().getBreachPercent()) / 100;
      return Math.rint(((1 - costWeight) * breach + costWeight * relativeCost) * EXACT_SCALE);
    }
  }

  private Scale scale = new Scale(null, 0);

  /** The sets that use it are emptied before the scale changes. */
  private final Comparator<Entry> bestFirst =
      Comparator.comparing((Entry entry) -> !entry.config().getFeasible())
          .thenComparingDouble(entry -> scale.score(entry))
          .thenComparingDouble(Entry::breach)
          .thenComparing(Entry::byLag)
          .thenComparingDouble(Entry::tieBreak)
          .thenComparing(entry -> entry.config().getConfig());

  private final Map<String, Entry> byName = new HashMap<>();
  private final SortedMap<Double, Integer> weighedCosts = new TreeMap<>();
  private final Set<Entry> configs = new TreeSet<>(bestFirst);
  private final Map<String, NavigableSet<Entry>> byFamily = new HashMap<>();
  private final Set<Entry> bestOfFamilies = new TreeSet<>(bestFirst);

  /** Replaces a configuration's standing, or with null takes it away. */
  void put(String config, @Nullable ConfigStanding standing) {
    Entry old = byName.remove(config);
    if (old != null) {
      countCost(old, -1);
      place(old, Set::remove);
    }
    if (standing != null) {
      Entry fresh = Entry.of(standing);
      byName.put(config, fresh);
      countCost(fresh, 1);
      place(fresh, Set::add);
    }
  }

  /** Cost is scaled by the weighed configurations alone, so no other can reorder them. */
  void weighBy(@Nullable Double costWeight) {
    double dearest = costWeight == null || weighedCosts.isEmpty() ? 0 : weighedCosts.lastKey();
    Scale wanted = new Scale(costWeight, dearest);
    if (!wanted.equals(scale)) {
      configs.clear();
      byFamily.clear();
      bestOfFamilies.clear();
      scale = wanted;
      byName.values().forEach(entry -> place(entry, Set::add));
    }
  }

  List<ConfigStanding> configs(int most) {
    return configs.stream().limit(most).map(Entry::config).toList();
  }

  List<FamilyStanding> families(int most) {
    return bestOfFamilies.stream().limit(most).map(best -> familyOf(best.config())).toList();
  }

  private void countCost(Entry entry, int change) {
    if (entry.isWeighed()) {
      weighedCosts.merge(entry.tieBreak(), change, (a, b) -> a + b == 0 ? null : a + b);
    }
  }

  private void place(Entry entry, BiConsumer<Set<Entry>, Entry> change) {
    String name = entry.config().getFamily();
    NavigableSet<Entry> family = byFamily.computeIfAbsent(name, absent -> new TreeSet<>(bestFirst));
    if (!family.isEmpty()) {
      bestOfFamilies.remove(family.first());
    }
    change.accept(configs, entry);
    change.accept(family, entry);
    if (family.isEmpty()) {
      byFamily.remove(name);
    } else {
      bestOfFamilies.add(family.first());
    }
  }

  private static FamilyStanding familyOf(ConfigStanding best) {
    FamilyStanding family = new FamilyStanding();
    family.setFamily(best.getFamily());
    family.setBestConfig(best.getConfig());
    family.setFeasible(best.getFeasible());
    family.setWorstMix(best.getWorstMix());
    family.setBreachPercent(best.getBreachPercent());
    family.setBreachSource(best.getBreachSource());
    family.setCost(best.getCost());
    return family;
  }

  private static double rounded(@Nullable Double value, int decimals) {
    return value == null
        ? UNKNOWN
        : BigDecimal.valueOf(value).setScale(decimals, RoundingMode.HALF_UP).doubleValue();
  }
}
