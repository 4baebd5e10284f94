package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationBatch;
import io.fleetwatch.schemas.state.LeakEvidence;
import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.streams.plumbing.Intake;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.plumbing.RuleFailure;
import io.fleetwatch.streams.tokens.Judgement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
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
  private final Supplier<Function<TokenBatch, Judgement>> judges;
  private ProcessorContext<String, Outlet.Item> context;
  private Outlet outlet;
  private WindowStore<String, byte[]> seen;
  private PendingDeltas pending;
  private Neighbourhoods traffic;
  private Function<TokenBatch, Judgement> liveJudge;

  /** Apart, so that an import adds nothing to the evidence against a replica today. */
  private Function<TokenBatch, Judgement> pastJudge;

  private boolean started;
  private boolean seenIsAnchored;
  private int fitted;

  @SuppressWarnings("NullAway.Init") // Streams calls init first.
  JudgeProcessor(
      Intake<TokenBatch> intake,
      AuditSettings settings,
      Supplier<Function<TokenBatch, Judgement>> judges) {
    this.intake = intake;
    this.judges = judges;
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
    liveJudge = judges.get();
    pastJudge = judges.get();
    started = false;
    seenIsAnchored = false;
    CommitHook hook = context.getStateStore(TokenTopology.COMMIT_HOOK);
    hook.beforeCommit(
        () -> {
          // A task that has done nothing yet can't write to a store.
          if (pending.hasChanged()) {
            pending.save();
            anchorSeen();
          }
        });
    context.schedule(
        PASS_EVERY,
        PunctuationType.WALL_CLOCK_TIME,
        now -> {
          hook.requireCalled(context.metrics());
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
    if (batch == null) {
      return;
    }
    String identity = batch.getOrigin() == Origin.TAP ? null : identity(batch);
    // On a topic without log-append time, one far-future timestamp would expire the whole store.
    long now = Math.min(received, context.currentSystemTimeMs());
    if (identity != null && isRepeat(identity, Instant.ofEpochMilli(now))) {
      return;
    }
    WindowAccumulator.Key key =
        new WindowAccumulator.Key(
            batch.getDeployment(),
            known(batch.getModel()),
            known(batch.getReplica()),
            settings.windowStart(batch.getTime().toEpochMilli()),
            AlertEligibility.of(batch, received, settings.alerts().maxAge()));
    Optional<RuleFailure> failure = RuleFailure.of(() -> audit(batch, key, received));
    if (failure.isPresent()) {
      outlet.put(
          Topics.DEAD_LETTERS, intake.deadLetter(record, context, failure.get().rejection()));
      pending.open(key).fail(failure.get());
    } else if (identity != null) {
      seen.put(identity, SEEN, now);
    }
  }

  /** Every rule runs before anything is written or tallied. */
  private void audit(TokenBatch batch, WindowAccumulator.Key key, long received) {
    WindowAccumulator tally = pending.open(key);
    if (!AlertEligibility.isLive(key.feed())) {
      publish(batch, pastJudge.apply(batch), tally, received);
      return;
    }
    Judgement judgement = liveJudge.apply(batch);
    Neighbourhood neighbourhood = traffic.see(batch, received);
    Testimony testimony = testimony(batch, judgement, neighbourhood, tally, received);
    publish(batch, judgement, tally, received);
    tally.witness(batch, judgement, testimony, settings.alerts().sightingsKept());
    if (!testimony.evidence().isEmpty()
        && neighbourhood.hurry(key.model(), context.currentSystemTimeMs())) {
      pending.pass(key);
    }
  }

  private void publish(
      TokenBatch batch, Judgement judgement, WindowAccumulator tally, long received) {
    if (!judgement.violations().isEmpty()) {
      outlet.put(Topics.VIOLATIONS, violationBatch(batch, judgement.violations()));
    }
    tally.count(batch, judgement, received);
  }

  private Testimony testimony(
      TokenBatch batch,
      Judgement judgement,
      Neighbourhood neighbourhood,
      WindowAccumulator tally,
      long received) {
    boolean contradictsAlone = neighbourhood.contradictsAlone();
    String lateNeighbour = neighbourhood.describeIfLate();
    Map<Symptom, LeakEvidence> evidence = Testimony.evidence(batch, judgement, received);
    TemperatureEstimator fit = null;
    if (!evidence.isEmpty()) {
      neighbourhood.takeAsAccused();
      evidence.forEach(
          (symptom, found) -> {
            if (tally.wantsNeighbours(symptom)) {
              neighbourhood.describeNeighbours(
                  words -> LeakEvidenceCollector.addNeighbour(found.getNeighbours(), words));
            }
          });
      LeakEvidence greedy = evidence.get(Symptom.GREEDY);
      if (greedy != null) {
        noteSolitude(batch, greedy, neighbourhood);
      }
      if (greedy != null && fitted < FIT_BUDGET) {
        fit = new TemperatureEstimator();
        fitted += fit.add(batch);
      }
    }
    return new Testimony(neighbourhood.underLoad(), contradictsAlone, lateNeighbour, evidence, fit);
  }

  /** A violation with no neighbour hints at a default, which processed logprobs would contain. */
  private void noteSolitude(TokenBatch batch, LeakEvidence evidence, Neighbourhood neighbourhood) {
    if (batch.getSampling().getLogprobs() == LogprobKind.PROCESSED) {
      return;
    }
    if (batch.getQuiet()) {
      evidence.setProbed(1);
    } else if (traffic.knowsAllBeside(batch)
        && batch.getSeesAllTraffic()
        && known(batch.getReplica()) != null
        && neighbourhood.seemsAlone()) {
      evidence.setAlone(1);
      neighbourhood.takeAsAlone();
    }
  }

  /**
   * A window store keeps its changelog offset in its segments, and an empty one has none. Streams
   * would take that for a crash at the next start, log the task as corrupted and rebuild it. The
   * entry is dated 1970, so that it expires nothing.
   */
  private void anchorSeen() {
    if (!seenIsAnchored) {
      try (var entries = seen.all()) {
        if (!entries.hasNext()) {
          seen.put("", SEEN, 0);
        }
      }
      seenIsAnchored = true;
    }
  }

  private static String identity(TokenBatch batch) {
    return Keys.join(
        batch.getDeployment(),
        batch.getExchangeId(),
        batch.getChoice(),
        batch.getFirstPosition(),
        TokenColumns.size(batch),
        batch.getLast());
  }

  private boolean isRepeat(String identity, Instant now) {
    Duration reach = settings.repeatRetention();
    Instant from = Instant.ofEpochMilli(Math.max(0, now.minus(reach).toEpochMilli()));
    try (WindowStoreIterator<byte[]> earlier = seen.fetch(identity, from, now.plus(reach))) {
      return earlier.hasNext();
    }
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
    found.setExchangeId(Testimony.citedId(batch));
    found.setChoice(batch.getChoice());
    found.setTime(batch.getTime());
    found.setViolations(violations);
    return found;
  }
}
