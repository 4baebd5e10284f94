package io.fleetwatch.producers.fleets;

import io.fleetwatch.schemas.fleets.FleetId;
import java.time.Instant;
import java.util.List;

/** One platform's configured fleets and discovery rules, and all that is done with them. */
public interface FleetSource {
  /** The fleets that are known by name before any call is made. */
  List<FleetId> named();

  /**
   * Makes the pollers, which make no call until they are asked what is due.
   *
   * @throws IllegalArgumentException if the environment lacks what configuration left to it
   */
  List<Poller> pollers(PollContext context);

  /** Makes each call that polling would make, once, and publishes nothing. Never throws. */
  List<FleetCheck.Result> check(Instant now);
}
