package io.fleetwatch.producers.fleets.kubernetes;

import io.fleetwatch.schemas.fleets.AutoscalerReason;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * The controller manager's sign of life. An HPA writes its status only when that changes, so a dead
 * controller and a steady load look alike without it.
 *
 * @param lapses when the lease runs out, unless it is renewed
 * @param asked when it was read, or a little before
 */
record ControllerLease(Instant renewed, Instant lapses, Instant asked) {
  /** Empty in a cluster that elects no leader. */
  static Optional<ControllerLease> read(ApiServer api, Instant now) {
    return api.get(ApiResource.LEASES, "kube-system", "kube-controller-manager")
        .flatMap(
            lease -> {
              int seconds = lease.json().at("/spec/leaseDurationSeconds").asInt();
              // Twice its duration leaves a standby the time to take over.
              return Optional.ofNullable(lease.time("/spec/renewTime"))
                  .map(time -> new ControllerLease(time, time.plusSeconds(2L * seconds), now));
            });
  }

  /** Whether the HPA's controller is gone. One that has written since does not hold this lease. */
  boolean abandons(Hpa hpa) {
    return asked.isAfter(lapses) && hpa.object().statusWritten().filter(lapses::isBefore).isEmpty();
  }

  Hold hold() {
    return new Hold(
        AutoscalerReason.CANNOT_SCALE,
        "No HPA is syncing: kube-controller-manager last renewed its lease at "
            + renewed.truncatedTo(ChronoUnit.SECONDS));
  }
}
