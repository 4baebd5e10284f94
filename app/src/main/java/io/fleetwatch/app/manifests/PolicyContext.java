package io.fleetwatch.app.manifests;

import io.fleetwatch.schemas.fleets.FleetPolicy;
import java.time.Duration;

/**
 * What a policy's file does not hold.
 *
 * @param recorded the fleet's own policy, which is empty if none was recorded
 * @param sync the HPA controller's period
 */
public record PolicyContext(FleetPolicy recorded, Duration sync) {}
