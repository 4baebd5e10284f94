package io.fleetwatch.producers.toolfiles;

import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How one load test's requests fared. The SLO is its run's, which is found only later. */
interface LoadResults {
  /** Without an SLO, only failures breach. */
  Stream<RequestCount> requests(@Nullable Double sloSeconds);

  default Optional<String> doubtAboutLatency() {
    return Optional.empty();
  }
}
