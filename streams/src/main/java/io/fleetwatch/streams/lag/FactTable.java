package io.fleetwatch.streams.lag;

import io.fleetwatch.schemas.state.Fact;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One fleet's facts, ordered by kind, time and id. */
interface FactTable {
  @Nullable Fact get(Kind<?> kind, Instant time, String id);

  void put(Kind<?> kind, String id, Fact fact);

  void delete(Kind<?> kind, Instant time, String id);

  /** The facts in {@code [from, to)}, oldest first. */
  List<Fact> between(Kind<?> kind, Instant from, Instant to);

  /** The last fact before {@code time}. */
  @Nullable Fact before(Kind<?> kind, Instant time);

  /** The first fact at or after {@code time}. */
  @Nullable Fact from(Kind<?> kind, Instant time);
}
