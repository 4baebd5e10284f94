package io.fleetwatch.app.web.views;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.ViolationBatch;
import org.jspecify.annotations.Nullable;

/**
 * The names under which a violation was counted. It keeps its own, while the counts put models and
 * replicas that are over the audit's caps under one name.
 */
record OverflowNames(View<TokenTotal> totals) {
  private static final String OTHER = "(other)";

  @Nullable String modelOf(ViolationBatch batch) {
    return has(batch, batch.getModel(), batch.getReplica()) || has(batch, batch.getModel(), OTHER)
        ? batch.getModel()
        : OTHER;
  }

  @Nullable String replicaOf(ViolationBatch batch) {
    return has(batch, modelOf(batch), batch.getReplica()) ? batch.getReplica() : OTHER;
  }

  private boolean has(ViolationBatch batch, @Nullable String model, @Nullable String replica) {
    return totals.get(Keys.join(batch.getDeployment(), model, replica)).isPresent();
  }
}
