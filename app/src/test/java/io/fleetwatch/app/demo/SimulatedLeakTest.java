package io.fleetwatch.app.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.tap.Tap;
import io.fleetwatch.producers.tap.TapSettings;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.simulator.llm.MixedTraffic;
import io.fleetwatch.simulator.llm.SimulatedLlm;
import io.fleetwatch.streams.tokens.Judge;
import io.fleetwatch.streams.tokens.Judgement;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The simulated server, a real tap and the verdicts together, as the demo has them. */
class SimulatedLeakTest {
  @AutoClose private final SimulatedLlm server = new SimulatedLlm("sim", 1, Duration.ofMillis(1));

  @Test
  void leaksOnlyWhileItIsToldToAndOnlyBetweenNeighbours() throws Exception {
    server.leak(true);
    assertThat(audit(8)).anyMatch(verdicts -> !verdicts.violations().isEmpty());
    assertThat(audit(1)).allMatch(verdicts -> verdicts.violations().isEmpty());

    server.leak(false);

    List<Judgement> healthy = audit(8);
    assertThat(healthy.stream().mapToInt(Judgement::clean).sum()).isEqualTo(8 * 50);
    assertThat(healthy.stream().mapToInt(Judgement::sampled).sum()).isEqualTo(8 * 50);
  }

  private List<Judgement> audit(int concurrency) throws Exception {
    List<Judgement> judgements = new CopyOnWriteArrayList<>();
    EventSink judge =
        new EventSink() {
          @Override
          public <T extends SpecificRecord> CompletableFuture<Void> send(Topic<T> topic, T event) {
            judgements.add(Judge.judge((TokenBatch) event));
            return CompletableFuture.completedFuture(null);
          }
        };
    DeploymentProfile profile = DeploymentProfile.of("chat", Engine.OPENAI);
    TapSettings settings = TapSettings.inFrontOf(server.uri());
    try (Tap tap =
        Tap.start(profile, settings, judge, new SimpleMeterRegistry(), Clock.systemUTC())) {
      URI through = URI.create("http://127.0.0.1:" + tap.port());
      assertThat(new MixedTraffic(16, concurrency, 50, 1.0).sendTo(through)).isEqualTo(16);
    }
    return judgements;
  }
}
