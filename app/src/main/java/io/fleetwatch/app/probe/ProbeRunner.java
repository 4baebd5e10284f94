package io.fleetwatch.app.probe;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.probe.Auditor;
import io.fleetwatch.producers.probe.Plan;
import io.fleetwatch.producers.probe.Probe;
import io.fleetwatch.producers.probe.ServedModel;
import io.fleetwatch.producers.probe.ServerTraits;
import io.fleetwatch.producers.probe.Target;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.streams.tokens.Judge;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Probes targets and judges their tokens.
 *
 * @param profile if its engine is {@code openai}, a server that names its own is read as that
 * @param records gets every record that counts, on many threads
 */
public record ProbeRunner(
    DeploymentProfile profile,
    Clock clock,
    Consumer<String> progress,
    Consumer<TokenBatch> records) {
  private static final Duration MODELS_TIMEOUT = Duration.ofSeconds(10);

  public ProbeResult to(Target target, Plan plan) throws InterruptedException {
    Instant deadline = clock.instant().plus(plan.timeLimit());
    Optional<ServedModel> served = served(target, plan.timeLimit());
    Engine engine =
        profile.engine() == Engine.OPENAI
            ? served.map(ServedModel::engine).orElse(Engine.OPENAI)
            : profile.engine();
    Plan settled =
        plan.withModel(
                plan.model() != null ? plan.model() : served.map(ServedModel::name).orElse(null))
            .withTimeLimit(Duration.between(clock.instant(), deadline));
    progress.accept("probing " + target.name() + " as engine " + engine.word());
    Judging judging = new Judging();
    DeploymentProfile read = profile.withEngine(engine);
    ServerTraits findings = new Probe(target, read, settled, judging, clock).run();
    return new ProbeResult(target.name(), read, settled, findings, judging.quiet, judging.mixed);
  }

  private static Optional<ServedModel> served(Target target, Duration limit)
      throws InterruptedException {
    try {
      return target
          .models(limit.compareTo(MODELS_TIMEOUT) < 0 ? limit : MODELS_TIMEOUT)
          .flatMap(ServedModel::firstIn);
    } catch (IOException e) {
      // If the server is out of reach, the first real request will say so.
      return Optional.empty();
    }
  }

  private final class Judging implements Auditor {
    final PhaseVerdicts quiet = new PhaseVerdicts();
    final PhaseVerdicts mixed = new PhaseVerdicts();

    @Override
    public boolean accuses(TokenBatch batch) {
      return !Judge.judge(batch).violations().isEmpty();
    }

    @Override
    public void record(Phase phase, TokenBatch batch) {
      if (phase != Phase.EXPLAINED) {
        (phase == Phase.QUIET ? quiet : mixed).add(batch);
      }
      records.accept(batch);
    }

    @Override
    public void progress(String message) {
      progress.accept(message);
    }
  }
}
