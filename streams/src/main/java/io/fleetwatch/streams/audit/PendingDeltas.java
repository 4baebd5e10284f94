package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.state.ReplicaDelta;
import io.fleetwatch.schemas.state.ReplicaDeltas;
import io.fleetwatch.streams.plumbing.Outlet;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * The counts that a task has not yet passed on. They change in memory, and {@link #save} writes
 * them inside each transaction, so every committed token is either in the store or in the
 * repartition topic, and never in both.
 */
final class PendingDeltas {
  private static final int MAX_TALLIES = 1000;

  /** A delta with every name and list at its limit is under 48 KiB, so these fit in a message. */
  private static final int PER_RECORD = 16;

  private final KeyValueStore<Integer, ReplicaDeltas> store;
  private final Outlet outlet;
  private final Map<WindowAccumulator.Key, WindowAccumulator> tallies = new LinkedHashMap<>();
  private final List<ReplicaDelta> inherited = new ArrayList<>();
  private int stored;
  private boolean changed;

  /** Takes over whatever the task's last committed transaction left. */
  PendingDeltas(KeyValueStore<Integer, ReplicaDeltas> store, Outlet outlet) {
    this.store = store;
    this.outlet = outlet;
    for (ReplicaDeltas left; (left = store.get(stored)) != null; stored++) {
      inherited.addAll(left.getDeltas());
    }
  }

  /** The tally to add a record to, before anything else is called. */
  WindowAccumulator open(WindowAccumulator.Key key) {
    if (tallies.size() == MAX_TALLIES) {
      passAll();
    }
    changed = true;
    return tallies.computeIfAbsent(key, WindowAccumulator::new);
  }

  void pass(WindowAccumulator.Key key) {
    WindowAccumulator tally = tallies.remove(key);
    if (tally != null) {
      outlet.pass(key.deployment(), new ReplicaDeltas(List.of(tally.delta())));
      changed = true;
    }
  }

  void passAll() {
    all().stream()
        .collect(Collectors.groupingBy(ReplicaDelta::getDeployment))
        .forEach((name, deltas) -> split(deltas).forEach(record -> outlet.pass(name, record)));
    tallies.clear();
    inherited.clear();
    changed = true;
  }

  boolean hasChanged() {
    return changed;
  }

  void save() {
    List<ReplicaDeltas> records = split(all());
    for (int i = 0; i < Math.max(records.size(), stored); i++) {
      store.put(i, i < records.size() ? records.get(i) : null);
    }
    stored = records.size();
    changed = false;
  }

  private List<ReplicaDelta> all() {
    List<ReplicaDelta> deltas = new ArrayList<>(inherited);
    tallies.values().forEach(tally -> deltas.add(tally.delta()));
    return deltas;
  }

  private static List<ReplicaDeltas> split(List<ReplicaDelta> deltas) {
    List<ReplicaDeltas> records = new ArrayList<>();
    for (int from = 0; from < deltas.size(); from += PER_RECORD) {
      int to = Math.min(from + PER_RECORD, deltas.size());
      records.add(new ReplicaDeltas(deltas.subList(from, to)));
    }
    return records;
  }
}
