package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.state.Fact;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A fleet's facts on the heap, for recomputing without a broker. */
public final class MemoryFacts implements FactTable {
  private final FactSeries[] kinds =
      Stream.generate(FactSeries::new).limit(FactKind.ALL.size()).toArray(FactSeries[]::new);

  @Override
  public @Nullable Fact get(FactKind<?> kind, Instant time, String id) {
    return kinds[kind.index()].get(time, id);
  }

  @Override
  public void put(FactKind<?> kind, String id, Fact fact) {
    kinds[kind.index()].put(id, fact);
  }

  @Override
  public void delete(FactKind<?> kind, Instant time, String id) {
    kinds[kind.index()].delete(time, id);
  }

  @Override
  public List<Fact> between(FactKind<?> kind, Instant from, Instant to) {
    return kinds[kind.index()].between(from, to);
  }

  @Override
  public @Nullable Fact before(FactKind<?> kind, Instant time) {
    return kinds[kind.index()].before(time);
  }

  @Override
  public @Nullable Fact from(FactKind<?> kind, Instant time) {
    return kinds[kind.index()].from(time);
  }
}
