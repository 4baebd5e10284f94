package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.state.DeploymentLedger;
import io.fleetwatch.schemas.state.ModelWatch;
import io.fleetwatch.schemas.state.OpenWindow;
import io.fleetwatch.schemas.state.ReplicaLedger;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.plumbing.RuleFailure;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** The second stage's stores. What a step writes waits here until the whole step has succeeded. */
final class AuditStores {
  final Staged<DeploymentLedger> deployments;
  final Staged<ModelWatch> models;
  final Staged<ReplicaLedger> replicas;
  final Staged<OpenWindow> windows;

  /** Finds a store by its name. */
  interface Source {
    <V> KeyValueStore<String, V> store(String name);
  }

  AuditStores(Source source) {
    deployments = new Staged<>(source.store(TokenTopology.DEPLOYMENTS));
    models = new Staged<>(source.store(TokenTopology.MODELS));
    replicas = new Staged<>(source.store(TokenTopology.REPLICAS));
    windows = new Staged<>(source.store(TokenTopology.WINDOWS));
  }

  /** Runs a rule, and keeps what it stored and published only if it did not fail. */
  Optional<RuleFailure> step(Outlet outlet, Consumer<Outlet> rule) {
    Optional<RuleFailure> failure = outlet.staged(rule);
    deployments.endStep(failure.isEmpty());
    models.endStep(failure.isEmpty());
    replicas.endStep(failure.isEmpty());
    windows.endStep(failure.isEmpty());
    return failure;
  }

  /** One store, with the present step's writes in front of it. */
  static final class Staged<V> {
    private final KeyValueStore<String, V> store;
    private final Map<String, V> written = new HashMap<>();
    private final StoreSweep<V> sweep;

    private Staged(KeyValueStore<String, V> store) {
      this.store = store;
      this.sweep = new StoreSweep<>(store);
    }

    @Nullable V get(String key) {
      V value = written.get(key);
      return value != null ? value : store.get(key);
    }

    void put(String key, V value) {
      written.put(key, value);
    }

    /** Exact for a store in memory, between steps. */
    long size() {
      return store.approximateNumEntries();
    }

    /** As {@link StoreSweep#advance}. Call it between steps. */
    void sweep(BiPredicate<String, V> expired) {
      sweep.advance(expired);
    }

    private void endStep(boolean succeeded) {
      if (succeeded) {
        written.forEach(store::put);
      }
      written.clear();
    }
  }
}
