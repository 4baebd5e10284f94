package io.fleetwatch.streams.study;

import org.jspecify.annotations.Nullable;

/**
 * What a study holds its configurations to. A null leaves the choice to the study's runs.
 *
 * @param maxLagSeconds the limit on decision lag
 * @param maxBreachPercent the limit on breach
 * @param costWeight the weight of cost in the order, from 0 to 1
 */
public record StudyLimits(
    @Nullable Double maxLagSeconds,
    @Nullable Double maxBreachPercent,
    @Nullable Double costWeight) {
  public static final StudyLimits UNSET = new StudyLimits(null, null, null);
  public static final double DEFAULT_MAX_LAG_SECONDS = 120;

  double lagLimit() {
    return maxLagSeconds == null ? DEFAULT_MAX_LAG_SECONDS : maxLagSeconds;
  }

  /** These limits, with the unset ones taken from {@code others}. */
  StudyLimits or(StudyLimits others) {
    return new StudyLimits(
        maxLagSeconds == null ? others.maxLagSeconds : maxLagSeconds,
        maxBreachPercent == null ? others.maxBreachPercent : maxBreachPercent,
        costWeight == null ? others.costWeight : costWeight);
  }
}
