package io.fleetwatch.producers.fleets;

import org.jspecify.annotations.Nullable;

/** How far a rolling deploy has got. */
public final class DeployProgress {
  private DeployProgress() {}

  /**
   * A poll's {@code updated}. A deploy may create all its new replicas at once, and would not show
   * unless the old ones that still run were taken off.
   */
  public static @Nullable Integer updated(
      @Nullable Integer desired, @Nullable Integer existing, @Nullable Integer onNewest) {
    if (desired == null || existing == null || onNewest == null) {
      return onNewest;
    }
    return Math.max(0, Math.min(onNewest, desired - (existing - onNewest)));
  }
}
