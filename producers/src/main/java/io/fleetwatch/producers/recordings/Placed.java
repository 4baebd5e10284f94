package io.fleetwatch.producers.recordings;

import io.fleetwatch.schemas.fleets.FleetId;

/**
 * One fact from a table.
 *
 * @param fleet as the row names it, so its region and account may be empty
 */
public record Placed<T>(Place place, FleetId fleet, T fact) {}
