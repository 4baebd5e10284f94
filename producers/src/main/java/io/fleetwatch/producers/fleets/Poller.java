package io.fleetwatch.producers.fleets;

import io.fleetwatch.schemas.fleets.FleetId;
import java.util.List;

/**
 * The running part of a source, for the fleets behind one region, server or cluster. Each has its
 * own threads, and stalls alone.
 */
public interface Poller extends AutoCloseable {
  /**
   * The work of one kind that is due. All of it must be run; none of it throws. It is asked several
   * times a second, and first when earlier reports have been recalled. A poller that is told of
   * changes keeps them, and calls {@link PolledFeed#hurry} to have them published at once.
   */
  List<Runnable> due(PolledFeed.Kind kind);

  /** Whether it polls the fleet, or may come to. */
  boolean mayWatch(FleetId fleet);

  @Override
  void close();
}
