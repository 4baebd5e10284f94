package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import java.time.Duration;

/** What a poll does and does not show. */
public final class Polls {
  /** Polls that stop for longer than this leave the fleet unwatched. */
  public static final Duration LONGEST_GAP = Duration.ofMinutes(5);

  private Polls() {}

  /** Whether old replicas are still being replaced. */
  static boolean isDeploying(CapacityPoll poll) {
    return poll.getUpdated() != null
        && poll.getDesired() != null
        && poll.getUpdated() < poll.getDesired();
  }

  /** Whether fewer are in service than desired. */
  public static boolean isShort(CapacityPoll poll) {
    return poll.getCurrent() != null
        && poll.getDesired() != null
        && poll.getCurrent() < poll.getDesired();
  }
}
