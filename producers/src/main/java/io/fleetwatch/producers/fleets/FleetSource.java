package io.fleetwatch.producers.fleets;

import io.fleetwatch.schemas.fleets.FleetId;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** One platform's configured fleets and discovery rules, and all that is done with them. */
public interface FleetSource {
  /** The fleets that are known by name before any call is made. */
  List<FleetId> named();

  /** Whether it has rules that look for more. */
  boolean discovers();

  /**
   * Makes the pollers, which make no call until they are asked what is due.
   *
   * @throws IllegalArgumentException if the environment lacks what configuration left to it
   */
  List<Poller> pollers(PollContext context);

  /** Makes each call that polling would make, once, and publishes nothing. Never throws. */
  List<FleetCheck.Result> check(Instant now);

  /**
   * Reads the past of each fleet, named or discovered, and hands it over before it reads the next.
   *
   * @param to the present, from which the platform's retention counts
   * @throws PollException if anything can't be read, so that a history is never empty for that
   */
  void history(Instant from, Instant to, Consumer<FleetHistory> each);
}
