package io.fleetwatch.app.service;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.testing.TappedServe;
import org.junit.jupiter.api.Test;

/** What a real {@code serve} process does for its tap's callers when its other parts fail. */
class PartFailureTest {
  @Test
  void aHealthyServeRelaysAndAuditsAStream() {
    TappedServe serve = TappedServe.shared();

    serve.assertSurvives(() -> {});

    eventually(() -> assertThat(serve.get("/api/v1/deployments").body()).contains("\"chat\""));
  }
}
