package io.fleetwatch.app.service;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.testing.LlamaServer;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.app.testing.TamperingProxy;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.ViolationBatch;
import io.fleetwatch.simulator.llm.MixedTraffic;
import io.fleetwatch.testing.Ports;
import java.net.URI;
import org.junit.jupiter.api.Test;

/** Real sampling, through the tap and Kafka, to verdicts and an alert. */
class LlamaTapTest {
  @Test
  void verifiesAHealthyServerAndAlertsOnOneThatSwapsTemperatures() throws InterruptedException {
    URI llama = LlamaServer.healthy();
    URI healthy = URI.create("http://127.0.0.1:" + Ports.free());
    URI leaky = URI.create("http://127.0.0.1:" + Ports.free());
    String deployment =
        "  - {name: %s, engine: llamacpp, defaults: {}, tap: {listen: '%s', upstream: '%s'}}\n";
    try (TamperingProxy proxy = TamperingProxy.swappingTemperatures(llama);
        Pipeline pipeline =
            Pipeline.start(
                "deployments:\n"
                    + deployment.formatted("healthy", healthy.getAuthority(), llama)
                    + deployment.formatted("leaky", leaky.getAuthority(), proxy.uri()),
                Role.TAP,
                Role.STREAMS)) {

      assertThat(new MixedTraffic(104, 4, 200, 1.0).sendTo(healthy)).isEqualTo(104);
      assertThat(new MixedTraffic(32, 4, 100, 1.0).sendTo(leaky)).isEqualTo(32);

      eventually(
          () -> {
            assertThat(pipeline.latest(Topics.TOKEN_TOTALS))
                .filteredOn(TokenTotal::getDeployment, "healthy")
                .singleElement()
                .satisfies(total -> assertThat(total.getCounts().getClean()).isGreaterThan(10_000));
            assertThat(pipeline.latest(Topics.ALERTS))
                .filteredOn(alert -> alert.getEvidence().containsKey("violations"))
                .singleElement()
                .returns(AlertState.FIRING, Alert::getState)
                .satisfies(
                    alert -> assertThat(alert.getLabels()).containsEntry("deployment", "leaky"));
          });
      assertThat(pipeline.all(Topics.VIOLATIONS))
          .extracting(ViolationBatch::getDeployment)
          .containsOnly("leaky");
    }
  }
}
