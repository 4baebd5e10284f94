package io.fleetwatch.producers.toolfiles;

import io.fleetwatch.producers.memory.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one file was found to hold. */
public final class ToolOutput {
  /** A request or a number, with its place in a list. */
  private static final int ITEM_BYTES = 80;

  /** A metric's point comes to be held in a recording and its timeline too. */
  static final int POINT_ITEMS = 5;

  private final Lease memory;
  private final List<LoadResults> results = new ArrayList<>();
  private final List<SavedSeries> series = new ArrayList<>();
  private final Set<String> assumptions = new TreeSet<>();

  public ToolOutput(Lease memory) {
    this.memory = memory;
  }

  /** The requests of all its load tests. */
  public Stream<RequestCount> requests(@Nullable Double sloSeconds) {
    return results.stream().flatMap(test -> test.requests(sloSeconds));
  }

  /** What had to be assumed to tell slow requests from the others. */
  public Optional<String> doubtAboutLatency() {
    return results.stream().flatMap(test -> test.doubtAboutLatency().stream()).findFirst();
  }

  public List<SavedSeries> series() {
    return series;
  }

  public Set<String> assumptions() {
    return assumptions;
  }

  public void assume(String assumption) {
    assumptions.add(assumption);
  }

  void add(LoadResults test) {
    results.add(test);
  }

  void add(SavedSeries one) {
    series.add(one);
  }

  /** Takes the memory for items that are about to be kept. */
  void hold(int items) {
    memory.take((long) items * ITEM_BYTES);
  }
}
