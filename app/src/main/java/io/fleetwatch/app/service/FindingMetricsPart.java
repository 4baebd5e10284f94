package io.fleetwatch.app.service;

import io.fleetwatch.app.metrics.FindingsCollector;
import java.util.Optional;

/** Puts the committed findings on {@code /metrics}. */
record FindingMetricsPart(FindingsCollector findings) implements Part {
  static Part start(Services services) {
    return new FindingMetricsPart(
        new FindingsCollector(services.cluster(), services.meters(), services.clock()));
  }

  @Override
  public Optional<String> waitingFor() {
    return findings.caughtUp() ? Optional.empty() : Optional.of("the finding totals");
  }

  @Override
  public void close() {
    findings.close();
  }
}
