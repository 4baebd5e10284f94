package io.fleetwatch.app.testing;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.CommittedRecord;
import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.schemas.Topic;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.avro.specific.SpecificRecord;

/** What an installation's topics hold at the moment of asking. */
public final class Committed {
  private record Log<T extends SpecificRecord>(
      Follower follower, List<CommittedRecord<T>> entries) {}

  private final Cluster cluster;
  private final Map<Topic<?>, Log<?>> logs = new LinkedHashMap<>();

  public Committed(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Every record, tombstones included. */
  @SuppressWarnings("unchecked")
  public synchronized <T extends SpecificRecord> List<CommittedRecord<T>> entries(Topic<T> topic) {
    Log<T> log =
        (Log<T>)
            logs.computeIfAbsent(
                topic,
                unused -> {
                  List<CommittedRecord<T>> entries = new ArrayList<>();
                  return new Log<>(new Follower(cluster, "test").on(topic, entries::add), entries);
                });
    log.follower().readToEnd();
    return List.copyOf(log.entries());
  }

  /** Every value. */
  public <T extends SpecificRecord> List<T> all(Topic<T> topic) {
    return all(topic, key -> true);
  }

  public <T extends SpecificRecord> List<T> all(Topic<T> topic, Predicate<String> keys) {
    return entries(topic).stream()
        .filter(entry -> keys.test(entry.key()))
        .map(CommittedRecord::value)
        .filter(Objects::nonNull)
        .toList();
  }

  /** The latest value of each key that has not been retracted. */
  public <T extends SpecificRecord> List<T> latest(Topic<T> topic) {
    return latest(topic, key -> true);
  }

  public <T extends SpecificRecord> List<T> latest(Topic<T> topic, Predicate<String> keys) {
    Map<String, T> table = new LinkedHashMap<>();
    entries(topic).forEach(entry -> table.compute(entry.key(), (key, before) -> entry.value()));
    table.keySet().removeIf(keys.negate());
    return List.copyOf(table.values());
  }
}
