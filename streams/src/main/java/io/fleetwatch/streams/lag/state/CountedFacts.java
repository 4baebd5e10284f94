package io.fleetwatch.streams.lag.state;

import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.FactTable;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts what is read from a table, which is what a revision costs. */
final class CountedFacts implements FactTable {
  private final FactTable facts;
  private int reads;

  CountedFacts(FactTable facts) {
    this.facts = facts;
  }

  /** How many queries it has answered, plus the facts that they returned. */
  int reads() {
    return reads;
  }

  @Override
  public @Nullable Fact get(FactKind<?> kind, Instant time, String id) {
    return facts.get(kind, time, id);
  }

  @Override
  public void put(FactKind<?> kind, String id, Fact fact) {
    facts.put(kind, id, fact);
  }

  @Override
  public void delete(FactKind<?> kind, Instant time, String id) {
    facts.delete(kind, time, id);
  }

  @Override
  public List<Fact> between(FactKind<?> kind, Instant from, Instant to) {
    List<Fact> found = facts.between(kind, from, to);
    reads += 1 + found.size();
    return found;
  }

  @Override
  public @Nullable Fact before(FactKind<?> kind, Instant time) {
    return counted(facts.before(kind, time));
  }

  @Override
  public @Nullable Fact from(FactKind<?> kind, Instant time) {
    return counted(facts.from(kind, time));
  }

  private @Nullable Fact counted(@Nullable Fact found) {
    reads += found == null ? 1 : 2;
    return found;
  }
}
