package io.fleetwatch.app.config;

import java.time.Duration;

/**
 * The {@code views} block: how much of the topics the API keeps in memory.
 *
 * @param retention how long after Kafka received it an item is kept
 * @param maxItems the most items in each of violations and token windows
 * @param maxPoints the most points in each of load, latency and counts, over all fleets
 */
public record ViewsConfig(Duration retention, int maxItems, int maxPoints) {
  private static final int OTHERS_PART = 5;
  private static final int FEW = 1000;

  /** The same for each of the ten other lists, which fill far more slowly. */
  public int maxOtherItems() {
    return Math.max(maxItems / OTHERS_PART, Math.min(maxItems, FEW));
  }

  static ViewsConfig read(Section root) {
    Section views = root.section("views");
    return new ViewsConfig(
        views.duration("retention").orElse(Duration.ofDays(7)),
        views.integer("max_items", 10, 10_000_000).orElse(100_000),
        views.integer("max_points", 1000, 100_000_000).orElse(500_000));
  }
}
