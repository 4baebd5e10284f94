package io.fleetwatch.app.service;

import io.fleetwatch.app.web.ExchangeRoutes;
import io.fleetwatch.app.web.RecordingRoutes;
import java.util.Optional;

/** The routes that take exchanges and the rows of recordings. */
record UploadPart(RecordingRoutes recordings) implements Part {
  static Part start(Services services) {
    new ExchangeRoutes(services.config(), services.sink(), services.clock(), services.meters())
        .addTo(services.api());
    RecordingRoutes recordings =
        new RecordingRoutes(
            services.config(), services.cluster(), services.sink(), services.clock());
    recordings.addTo(services.api());
    return new UploadPart(recordings);
  }

  @Override
  public Optional<String> waitingFor() {
    return recordings.caughtUp() ? Optional.empty() : Optional.of("the list of fleets and runs");
  }

  @Override
  public void close() {
    recordings.close();
  }
}
