package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationBatch;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.streams.plumbing.Intake;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.tokens.Judge;
import io.fleetwatch.streams.tokens.Judgement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/** The first stage: judges each token record, writes its violations, and tallies its verdicts. */
final class JudgeProcessor implements Processor<String, byte[], String, Outlet.Item> {
  private static final Duration PASS_EVERY = Duration.ofSeconds(1);

  /** Tokens that the temperature estimate may use between passes. A storm offers far more. */
  private static final int FIT_BUDGET = 4000;

  private static final byte[] SEEN = {};

  private final Intake<TokenBatch> intake;
  private final AuditSettings settings;
  private ProcessorContext<String, Outlet.Item> context;
  private Outlet outlet;
  private WindowStore<String, byte[]> seen;
  private PendingDeltas pending;
  private Neighbourhoods traffic;
  private boolean started;
  private int fitted;

  @SuppressWarnings("NullAway.Init") // Streams calls init first.
  JudgeProcessor(Intake<TokenBatch> intake, AuditSettings settings) {
    this.intake = intake;
    this.settings = settings;
  }

  /** Streams calls this again after an abort, so nothing in memory may survive it. */
  @Override
  public void init(ProcessorContext<String, Outlet.Item> context) {
    this.context = context;
    outlet = new Outlet(context);
    seen = context.getStateStore(TokenTopology.SEEN);
    pending = new PendingDeltas(context.getStateStore(TokenTopology.PENDING), outlet);
    traffic = new Neighbourhoods();
    started = false;
    context.<CommitHook>getStateStore(TokenTopology.COMMIT_HOOK).beforeCommit(pending::save);
    context.schedule(
        PASS_EVERY,
        PunctuationType.WALL_CLOCK_TIME,
        now -> {
          pending.passAll();
          fitted = 0;
        });
    context.schedule(
        Duration.ofMinutes(1), PunctuationType.WALL_CLOCK_TIME, now -> traffic.prune());
  }

  @Override
  public void process(Record<String, byte[]> record) {
    long received = record.timestamp();
    if (!started && context.recordMetadata().orElseThrow().offset() > 0) {
      traffic.missedBefore(received);
    }
    started = true;
    TokenBatch batch =
        intake.read(record, context, letter -> outlet.put(Topics.DEAD_LETTERS, letter));
    if (batch == null || (batch.getOrigin() != Origin.TAP && isRepeat(batch, received))) {
      return;
    }
    Judgement judgement = Judge.judge(batch);
    List<Violation> violations = judgement.violations();
    if (!violations.isEmpty()) {
      outlet.put(Topics.VIOLATIONS, violationBatch(batch, violations));
    }
    WindowAccumulator.Key key =
        new WindowAccumulator.Key(
            batch.getDeployment(),
            known(batch.getModel()),
            known(batch.getReplica()),
            settings.windowStart(batch.getTime().toEpochMilli()),
            AlertEligibility.of(batch, received, settings.alerts().maxAge()));
    WindowAccumulator tally = pending.open(key);
    tally.count(batch, judgement, received);
    if (!AlertEligibility.isLive(key.feed())) {
      return;
    }
    Neighbourhood neighbourhood = traffic.see(batch, received);
    tally.witness(batch, judgement, neighbourhood);
    if (!violations.isEmpty()) {
      int kept = settings.alerts().sightingsKept();
      tally.accuse(batch, violations, neighbourhood, traffic.knowsAllBeside(batch), kept);
      if (fitted < FIT_BUDGET) {
        fitted += tally.fit(batch);
      }
      if (neighbourhood.hurry(key.model(), context.currentSystemTimeMs())) {
        pending.pass(key);
      }
    }
  }

  private boolean isRepeat(TokenBatch batch, long received) {
    String key =
        Keys.join(
            batch.getDeployment(),
            batch.getExchangeId(),
            batch.getChoice(),
            batch.getFirstPosition(),
            TokenColumns.size(batch),
            batch.getLast());
    // On a topic without log-append time, one far-future timestamp would expire the whole store.
    Instant now = Instant.ofEpochMilli(Math.min(received, context.currentSystemTimeMs()));
    Duration reach = settings.repeatRetention();
    Instant from = Instant.ofEpochMilli(Math.max(0, now.minus(reach).toEpochMilli()));
    try (WindowStoreIterator<byte[]> earlier = seen.fetch(key, from, now.plus(reach))) {
      if (earlier.hasNext()) {
        return true;
      }
    }
    seen.put(key, SEEN, now.toEpochMilli());
    return false;
  }

  /** An empty name and an unknown one have the same key, so they must be the same series. */
  private static @Nullable String known(@Nullable String name) {
    return name == null || name.isEmpty() ? null : name;
  }

  private static ViolationBatch violationBatch(TokenBatch batch, List<Violation> violations) {
    ViolationBatch found = new ViolationBatch();
    found.setDeployment(batch.getDeployment());
    found.setReplica(known(batch.getReplica()));
    found.setModel(known(batch.getModel()));
    found.setFingerprint(batch.getFingerprint());
    found.setRunId(batch.getRunId());
    found.setExchangeId(batch.getExchangeId());
    found.setChoice(batch.getChoice());
    found.setTime(batch.getTime());
    found.setViolations(violations);
    return found;
  }
}
