package io.fleetwatch.app.probe;

import io.fleetwatch.app.probe.ProbeRunner.Subject;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.probe.Destination;
import io.fleetwatch.producers.probe.Plan;
import io.fleetwatch.producers.probe.Target;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.streams.drift.DriftRule;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.UnknownHostException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Probes one deployment again and again, and publishes its tokens and answers for the pipeline to
 * judge.
 */
public final class Canary implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Canary.class);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);

  /**
   * What a canary does, and how often.
   *
   * @param every the pause between one round's end and the next one's start
   * @param drift null not to compare replicas
   */
  public record Schedule(
      Destination destination, Plan plan, Duration every, @Nullable DriftRule drift) {}

  private final String deployment;
  private final Schedule schedule;
  private final EventSink sink;
  private final MeterRegistry meters;
  private final Counter dropped;
  private final ProbeRunner visit;
  private final Thread thread = new Thread(this::run, "fleetwatch-canary");
  private volatile boolean closed;

  /** The first round starts at once. */
  public Canary(
      DeploymentProfile profile,
      Schedule schedule,
      EventSink sink,
      MeterRegistry meters,
      Clock clock) {
    this.deployment = profile.name();
    this.schedule = schedule;
    this.sink = sink;
    this.meters = meters;
    this.visit =
        new ProbeRunner(
            profile,
            clock,
            line -> LOG.debug("Canary: {}", line),
            batch -> publish(Topics.TOKENS, batch));
    this.dropped =
        Counter.builder("fleetwatch.canary.dropped.records")
            .description("Records that Kafka did not acknowledge")
            .tag("deployment", deployment)
            .register(meters);
    for (ProbeVerdict verdict : ProbeVerdict.values()) {
      runs(verdict).increment(0);
    }
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    try {
      thread.join(STOP_PATIENCE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    try {
      while (!closed) {
        round();
        Thread.sleep(schedule.every().toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void round() throws InterruptedException {
    try {
      List<Supplier<Target>> targets = schedule.destination().targets();
      DriftRule drift = schedule.drift();
      if (drift != null) {
        AnswerRound.collect(
                visit,
                targets,
                schedule.destination().namesReplicas(),
                schedule.plan().withSeed(visit.clock().millis()),
                drift)
            .forEach(sheet -> publish(Topics.ANSWERS, sheet));
      }
      for (Supplier<Target> opener : targets) {
        try (Target target = opener.get()) {
          // New prompts each time, or the server's prefix cache would spare their prefill.
          for (Subject subject :
              visit.subjects(target, schedule.plan().withSeed(visit.clock().millis()))) {
            report(visit.probe(subject));
          }
        }
      }
    } catch (UnknownHostException | RuntimeException e) {
      if (!closed) {
        runs(ProbeVerdict.INCONCLUSIVE).increment();
        LOG.warn(
            "The canary could not run: deployment={} cause={}",
            deployment,
            Terminal.text(Failures.describe(e)));
      }
    }
  }

  private void report(ProbeResult result) {
    runs(result.verdict()).increment();
    boolean notable =
        result.verdict() != ProbeVerdict.PASS || !result.findings.hiddenDefaults().isEmpty();
    LOG.atLevel(notable ? Level.WARN : Level.DEBUG)
        .log(
            "The canary ran: deployment={} target={} verdict={} reason={}",
            deployment,
            result.target,
            result.verdict().word(),
            Terminal.text(
                (result.reason() + " " + String.join(" ", ProbeReport.notes(result))).strip()));
  }

  private <T extends SpecificRecord> void publish(Topic<T> topic, T record) {
    var unused =
        sink.send(topic, record)
            .whenComplete((acknowledged, failure) -> dropped.increment(failure == null ? 0 : 1));
  }

  private Counter runs(ProbeVerdict verdict) {
    return Counter.builder("fleetwatch.canary.runs")
        .description("Probes of one target, by verdict")
        .tags("deployment", deployment, "verdict", verdict.word())
        .register(meters);
  }
}
