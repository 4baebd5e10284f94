package io.fleetwatch.app.config;

import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.schemas.fleets.FleetId;
import java.util.Optional;

/**
 * Reads one source's entries of {@code fleets} and {@code discovery}. Each source is registered in
 * {@link FleetsConfig}, and all else about it follows from the {@link FleetSource} made here.
 */
interface SourceConfig {
  /** Whether an entry of {@code fleets} is this source's. */
  boolean ownsFleet(Section entry);

  /**
   * Reads an entry that it owns, and gives the fleet's id unless the entry is too wrong for that.
   */
  Optional<FleetId> addFleet(Section entry);

  /** Reads an entry of {@code discovery} if it is this source's, and says whether it was. */
  boolean addRule(Section entry);

  /** The source of all that was added, if anything was. */
  Optional<FleetSource> source();
}
