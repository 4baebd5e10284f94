package io.fleetwatch.schemas;

import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.TokenWindow;
import io.fleetwatch.schemas.audit.ViolationBatch;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.LagWindow;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.tokens.TokenBatch;
import org.jspecify.annotations.Nullable;

/**
 * Record keys: parts joined by {@code |}, with an unknown part empty, and {@code |} and {@code %}
 * percent-encoded so that different parts never make the same key.
 */
public final class Keys {
  /** Spreads a deployment whose replicas are unknown over the partitions. */
  private static final int LANES = 64;

  private Keys() {}

  /** One replica's requests share a key, so that neighbours meet in one task. */
  public static String of(TokenBatch batch) {
    String replica = batch.getReplica();
    int lane = replica == null ? Math.floorMod(batch.getExchangeId().hashCode(), LANES) : 0;
    return join(batch.getDeployment(), replica, lane);
  }

  public static String of(ViolationBatch batch) {
    return join(batch.getDeployment(), batch.getExchangeId());
  }

  public static String of(TokenWindow w) {
    return join(
        w.getDeployment(), w.getModel(), w.getReplica(), w.getWindowSeconds(), w.getStart());
  }

  public static String of(TokenTotal total) {
    return join(total.getDeployment(), total.getModel(), total.getReplica());
  }

  public static String of(FleetId fleet) {
    return join(fleet.getNamespace(), fleet.getAccount(), fleet.getRegion(), fleet.getResource());
  }

  public static String of(Episode episode) {
    return within(episode.getFleet(), episode.getOnset());
  }

  public static String of(LagWindow w) {
    return within(w.getFleet(), w.getPolicy(), w.getRunId(), w.getWindowSeconds(), w.getStart());
  }

  public static String of(Trial trial) {
    return within(trial.getFleet(), trial.getRunId());
  }

  public static String of(Ranking ranking) {
    return join(ranking.getNamespace(), ranking.getStudy());
  }

  public static String join(@Nullable Object... parts) {
    StringBuilder key = new StringBuilder();
    for (int i = 0; i < parts.length; i++) {
      Object part = parts[i];
      if (i > 0) {
        key.append('|');
      }
      if (part != null) {
        key.append(part.toString().replace("%", "%25").replace("|", "%7C"));
      }
    }
    return key.toString();
  }

  private static String within(FleetId fleet, @Nullable Object... parts) {
    return of(fleet) + "|" + join(parts);
  }
}
