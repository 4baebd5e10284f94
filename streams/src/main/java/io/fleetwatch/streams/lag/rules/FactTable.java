package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.state.Fact;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One fleet's facts, ordered by kind, time and id. */
public interface FactTable {
  @Nullable Fact get(FactKind<?> kind, Instant time, String id);

  void put(FactKind<?> kind, String id, Fact fact);

  void delete(FactKind<?> kind, Instant time, String id);

  /** The facts in {@code [from, to)}, oldest first. */
  List<Fact> between(FactKind<?> kind, Instant from, Instant to);

  /** The last fact before {@code time}. */
  @Nullable Fact before(FactKind<?> kind, Instant time);

  /** The first fact at or after {@code time}. */
  @Nullable Fact from(FactKind<?> kind, Instant time);
}
