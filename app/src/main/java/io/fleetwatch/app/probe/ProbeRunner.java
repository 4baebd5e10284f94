package io.fleetwatch.app.probe;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.probe.Auditor;
import io.fleetwatch.producers.probe.DataParallelRanks;
import io.fleetwatch.producers.probe.Plan;
import io.fleetwatch.producers.probe.Probe;
import io.fleetwatch.producers.probe.ServedModel;
import io.fleetwatch.producers.probe.ServerTraits;
import io.fleetwatch.producers.probe.Target;
import io.fleetwatch.producers.probe.Wave;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.streams.tokens.Judge;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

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
  private static final Duration GREETING_TIMEOUT = Duration.ofSeconds(10);

  /** One batch to probe, with the engine and the model that its server has turned out to have. */
  public record Subject(Target target, DeploymentProfile profile, Plan plan) {}

  /** The server, or each of its data-parallel ranks. */
  public List<Subject> subjects(Target server, Plan plan) throws InterruptedException {
    Instant deadline = clock.instant().plus(plan.timeLimit());
    Duration patience =
        plan.timeLimit().compareTo(GREETING_TIMEOUT) < 0 ? plan.timeLimit() : GREETING_TIMEOUT;
    Optional<ServedModel> served = served(server, patience);
    Engine engine =
        profile.engine() == Engine.OPENAI
            ? served.map(ServedModel::engine).orElse(Engine.OPENAI)
            : profile.engine();
    String model = plan.model() != null ? plan.model() : served.map(ServedModel::name).orElse(null);
    List<Target> ranks = DataParallelRanks.of(server, model, patience);
    Plan settled = plan.withModel(model).withTimeLimit(Duration.between(clock.instant(), deadline));
    return ranks.stream()
        .map(rank -> new Subject(rank, profile.withEngine(engine), settled))
        .toList();
  }

  public ProbeResult probe(Subject subject) throws InterruptedException {
    Judging judging = new Judging();
    return result(subject, judging, start(subject, judging).run());
  }

  public ProbeResult replay(Subject subject, Wave wave) throws InterruptedException {
    Judging judging = new Judging();
    return result(subject, judging, start(subject, judging).replay(wave));
  }

  private Probe start(Subject subject, Judging judging) {
    progress.accept(
        "probing " + subject.target.name() + " as engine " + subject.profile.engine().word());
    return new Probe(subject.target, subject.profile, subject.plan, judging, clock);
  }

  private static ProbeResult result(Subject subject, Judging judging, ServerTraits findings) {
    return new ProbeResult(
        subject.target.name(),
        subject.profile,
        subject.plan,
        findings,
        judging.quiet,
        judging.mixed);
  }

  private static Optional<ServedModel> served(Target target, Duration patience)
      throws InterruptedException {
    try {
      return target.models(patience).flatMap(ServedModel::firstIn);
    } catch (IOException e) {
      // If the server is out of reach, the first real request will say so.
      return Optional.empty();
    }
  }

  private final class Judging implements Auditor {
    final PhaseVerdicts quiet = new PhaseVerdicts();
    final PhaseVerdicts mixed = new PhaseVerdicts();

    @Override
    public Set<ViolationKind> violations(TokenBatch batch) {
      return Judge.judge(batch).violations().stream()
          .map(found -> found.getKind())
          .collect(Collectors.toSet());
    }

    @Override
    public void record(Phase phase, TokenBatch batch) {
      if (phase != Phase.EXPLAINED) {
        (phase == Phase.MIXED ? mixed : quiet).add(batch);
      }
      records.accept(batch);
    }

    @Override
    public void progress(String message) {
      progress.accept(message);
    }
  }
}
