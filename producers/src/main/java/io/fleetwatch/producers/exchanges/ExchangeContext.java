package io.fleetwatch.producers.exchanges;

import io.fleetwatch.schemas.tokens.Origin;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a producer knows of an exchange besides its two bodies.
 *
 * @param seesAllTraffic whether the producer sees every request that the replica serves
 * @param quiet whether a probe sent the request with none of its own beside it
 */
public record ExchangeContext(
    Origin origin,
    String id,
    Instant startedAt,
    @Nullable String replica,
    @Nullable String runId,
    boolean seesAllTraffic,
    boolean quiet) {

  public static ExchangeContext of(Origin origin, String id, Instant startedAt) {
    return new ExchangeContext(origin, id, startedAt, null, null, false, false);
  }

  public ExchangeContext withReplica(@Nullable String replica) {
    return new ExchangeContext(origin, id, startedAt, replica, runId, seesAllTraffic, quiet);
  }
}
