package io.fleetwatch.app.web.views;

import io.fleetwatch.schemas.Namespaces;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.lag.FleetStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** Why a late decision on a live fleet would go unnoticed. */
enum FleetBlindness {
  NEVER_POLLED,
  RETIRED,
  NOT_POLLED_LATELY,
  NO_THRESHOLD,
  NO_METRICS;

  /** The slowest polling that can be configured, and a little more. */
  private static final Duration LONGEST_POLL_GAP = Duration.ofMinutes(6);

  /** Points five minutes apart, read as rarely, with one missing. */
  private static final Duration LONGEST_METRIC_GAP = Duration.ofMinutes(20);

  static Optional<FleetBlindness> of(FleetStatus status, Instant now) {
    CapacityPoll poll = status.getLastPoll();
    if (!Namespaces.isLive(status.getFleet())) {
      return Optional.empty();
    } else if (poll == null) {
      return Optional.of(NEVER_POLLED);
    } else if (status.getRetired() && status.getPollFailure() == null) {
      return Optional.of(RETIRED);
    } else if (poll.getTime().plus(LONGEST_POLL_GAP).isBefore(now)) {
      return Optional.of(NOT_POLLED_LATELY);
    }
    FleetPolicy policy = status.getPolicy();
    if (policy == null
        || (policy.getLoadThreshold() == null
            && policy.getSloSeconds() == null
            && policy.getFurtherRules().isEmpty())) {
      return Optional.of(NO_THRESHOLD);
    }
    Instant seen = status.getSignalThrough();
    boolean isAsleep = Objects.equals(poll.getDesired(), 0);
    return isAsleep || (seen != null && seen.plus(LONGEST_METRIC_GAP).isAfter(poll.getTime()))
        ? Optional.empty()
        : Optional.of(NO_METRICS);
  }

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
