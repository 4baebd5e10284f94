package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.state.Feed;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.time.Duration;

/** Decides what a record's tokens may do to alerts. */
final class AlertEligibility {
  private AlertEligibility() {}

  /** Age is taken at the broker, so a backlog that the audit works off is still live. */
  static Feed of(TokenBatch batch, long received, Duration maxAge) {
    boolean old = received - batch.getTime().toEpochMilli() > maxAge.toMillis();
    return switch (batch.getOrigin()) {
      case IMPORT -> Feed.IMPORT;
      case TAP, CAPTURE -> old ? Feed.HISTORY : Feed.STANDING;
      case HTTP, LIBRARY -> old ? Feed.HISTORY : Feed.PUSHED;
      case PROBE -> old ? Feed.HISTORY : Feed.PROBE;
    };
  }

  static boolean isLive(Feed feed) {
    return feed != Feed.IMPORT && feed != Feed.HISTORY;
  }
}
