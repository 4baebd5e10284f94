package io.fleetwatch.app.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.config.CanaryConfig;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.probe.HttpTarget;
import io.fleetwatch.producers.probe.Target;
import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.schemas.drift.RoundSheet;
import io.fleetwatch.simulator.llm.LlmQuirks;
import io.fleetwatch.simulator.llm.SimulatedLlm;
import io.fleetwatch.streams.drift.Drift;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AnswerRoundTest {
  private final CanaryConfig canary =
      ConfigFile.parse("deployments: [{name: chat, canary: {url: 'http://127.0.0.1:9'}}]")
          .deployments()
          .get(0)
          .canary()
          .orElseThrow();

  @AutoClose private final SimulatedLlm one = server(new LlmQuirks().replica("one"));

  @AutoClose
  private final SimulatedLlm other = server(new LlmQuirks().replica("other").weightError(0.3));

  @Test
  void tellsReplicasApartBehindABalancerThatDealsInTurn() throws InterruptedException {
    List<AnswerSheet> sheets =
        collect(() -> new Balancer(List.of(target(one), target(other)), new AtomicInteger()), true);

    assertThat(sheets).map(AnswerSheet::getReplica).containsExactly("one", "other");
    assertThat(canary.driftRule().compare(sheets.get(0), sheets.get(1)).cause())
        .isEqualTo(Drift.Cause.QUANTISATION);
  }

  @Test
  void asksNothingOfAReplicaWithNoPeer() throws InterruptedException {
    assertThat(collect(() -> target(one), false))
        .singleElement()
        .satisfies(sheet -> assertThat(sheet.getAnswers()).isEmpty());
  }

  @Test
  void takesRanksForReplicas() throws InterruptedException {
    try (SimulatedLlm ranked = server(new LlmQuirks().replica("one").ranks(2))) {
      assertThat(collect(() -> target(ranked), true))
          .map(AnswerSheet::getReplica)
          .containsExactly("one/rank-0", "one/rank-1");
    }
  }

  private List<AnswerSheet> collect(Supplier<Target> target, boolean balanced)
      throws InterruptedException {
    ProbeRunner runner =
        new ProbeRunner(
            DeploymentProfile.of("chat", Engine.VLLM), Clock.systemUTC(), line -> {}, batch -> {});
    return AnswerRound.collect(runner, List.of(target), balanced, canary.plan(), canary.driftRule())
        .stream()
        .map(RoundSheet::getSheet)
        .toList();
  }

  private static SimulatedLlm server(LlmQuirks quirks) {
    return new SimulatedLlm("sim", 1, Duration.ZERO, quirks);
  }

  private static Target target(SimulatedLlm server) {
    return new HttpTarget(new HttpTarget.Access(server.uri(), null, null, "X-Replica"), null);
  }

  private record Balancer(List<Target> servers, AtomicInteger dealt) implements Target {
    @Override
    public String name() {
      return "balancer";
    }

    @Override
    public boolean chat() {
      return true;
    }

    @Override
    public Optional<Reply> models(Duration timeout) {
      return Optional.empty();
    }

    @Override
    public Reply generate(byte[] request, Duration timeout, Runnable sent)
        throws IOException, InterruptedException {
      return servers.get(dealt.getAndIncrement() % servers.size()).generate(request, timeout, sent);
    }

    @Override
    public void close() {
      servers.forEach(Target::close);
    }
  }
}
