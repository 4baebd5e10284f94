package io.fleetwatch.streams.lag.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.state.HeldFleets.Held;
import io.fleetwatch.streams.plumbing.Intake;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.plumbing.RuleFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * Gives each fleet its turns, on records and on the clock, and keeps its state. A turn in which a
 * rule fails is undone whole, and taken again with the fleet set aside.
 */
public final class FleetProcessor implements Processor<String, byte[], String, Outlet.Item> {
  public static final String FLEETS = "fleets";
  public static final String FACTS = "fleet-facts";

  private static final Duration TICK = Duration.ofMillis(250);
  private static final Duration SWEEP = Duration.ofSeconds(10);

  /** A sweep takes the fleets a page at a time, so that it never crowds out the records. */
  private static final int FLEETS_PER_SWEEP = 500;

  /** A record that waited this long to be read shows that there is a backlog. */
  private static final Duration BACKLOG = Duration.ofSeconds(30);

  /** What to do in a turn. */
  private interface Work {
    Keep in(FleetTurn turn, StoredFacts facts, Outlet outlet);
  }

  /** What becomes of a fleet's state after a turn. */
  private enum Keep {
    CHANGED,
    UNCHANGED,
    FORGOTTEN
  }

  private final LagSettings settings;
  private final HeldFleets heldFleets;
  private final Map<String, Intake<?>> intakes = new HashMap<>();

  /** When each deferred revision is due. The sweep finds them again after a restart. */
  private final Map<String, Instant> deferred = new LinkedHashMap<>();

  private ProcessorContext<String, Outlet.Item> context;
  private KeyValueStore<String, FleetState> fleets;
  private KeyValueStore<Bytes, Fact> facts;
  private HeldFleets.Lease held;
  private Outlet outlet;
  private String sweepFrom = "";
  private Instant listeningSince = Instants.BEGINNING;
  private int readsThisTick;

  @SuppressWarnings("NullAway.Init")
  public FleetProcessor(
      Wire wire, LagSettings settings, HeldFleets heldFleets, Intake.Check<SpecificRecord> check) {
    this.settings = settings;
    this.heldFleets = heldFleets;
    for (Topic<?> topic : FleetReport.TOPICS) {
      intakes.put(wire.name(topic), new Intake<>(wire, topic, check::of));
    }
  }

  @Override
  public void init(ProcessorContext<String, Outlet.Item> context) {
    this.context = context;
    fleets = context.getStateStore(FLEETS);
    facts = context.getStateStore(FACTS);
    held = heldFleets.lease();
    outlet = new Outlet(context);
    deferred.clear();
    listeningSince = now();
    Duration sweep =
        Stream.of(settings.retention(), settings.settleAfter(), settings.alerts().quietAfter())
            .map(period -> Instants.longer(TICK, period.dividedBy(4)))
            .reduce(SWEEP, Instants::shorter);
    context.schedule(TICK, PunctuationType.WALL_CLOCK_TIME, unused -> reviseDeferred());
    context.schedule(sweep, PunctuationType.WALL_CLOCK_TIME, unused -> sweep());
  }

  @Override
  public void close() {
    if (held != null) {
      held.close();
    }
  }

  @Override
  public void process(Record<String, byte[]> record) {
    Intake<?> intake = requireNonNull(intakes.get(context.recordMetadata().orElseThrow().topic()));
    SpecificRecord event =
        intake.read(record, context, letter -> outlet.put(Topics.DEAD_LETTERS, letter));
    if (event == null) {
      return;
    }
    Instant received = Instant.ofEpochMilli(record.timestamp());
    if (received.plus(BACKLOG).isBefore(now())) {
      listeningSince = now();
    }
    String key = record.key();
    Supplier<FleetState> state =
        () ->
            requireNonNullElseGet(
                fleets.get(key), () -> Fleet.newState(FleetReport.of(event).fleet(), now()));
    Work work =
        (turn, stored, stage) -> {
          turn.take(event, received)
              .ifPresent(
                  late -> stage.put(Topics.DEAD_LETTERS, intake.deadLetter(record, context, late)));
          finish(key, turn);
          return Keep.CHANGED;
        };
    guarded(key, requireNonNullElseGet(held.get(key), () -> new Held(state.get())), state, work)
        .ifPresent(
            failure ->
                outlet.put(
                    Topics.DEAD_LETTERS, intake.deadLetter(record, context, failure.rejection())));
  }

  private void reviseDeferred() {
    Instant now = now();
    List<String> due =
        deferred.entrySet().stream()
            .filter(entry -> !entry.getValue().isAfter(now))
            .map(Map.Entry::getKey)
            .toList();
    readsThisTick = 0;
    for (int i = 0; i < due.size() && readsThisTick < FleetTurn.MOST_READS; i++) {
      String key = due.get(i);
      deferred.remove(key);
      Held fleet = find(key);
      if (fleet != null) {
        guarded(key, fleet, () -> fleets.get(key), (turn, stored, stage) -> revise(key, turn));
      }
    }
  }

  private @Nullable Held find(String key) {
    Held fleet = held.get(key);
    if (fleet != null) {
      return fleet;
    }
    FleetState stored = fleets.get(key);
    return stored == null ? null : new Held(stored);
  }

  private Keep revise(String key, FleetTurn turn) {
    turn.revise();
    finish(key, turn);
    readsThisTick += turn.reads();
    return Keep.CHANGED;
  }

  /** Does what no record prompts: quiet sources, settling without marks, and expiry. */
  private void sweep() {
    List<KeyValue<String, FleetState>> page = new ArrayList<>();
    try (KeyValueIterator<String, FleetState> all = fleets.range(sweepFrom, null)) {
      while (page.size() < FLEETS_PER_SWEEP && all.hasNext()) {
        page.add(all.next());
      }
      sweepFrom = all.hasNext() ? all.next().key : "";
    }
    Expiry expiry = new Expiry();
    for (KeyValue<String, FleetState> entry : page) {
      guarded(
          entry.key,
          requireNonNullElseGet(held.get(entry.key), () -> new Held(entry.value)),
          () -> fleets.get(entry.key),
          (turn, stored, stage) -> sweep(entry.key, turn, stored, expiry, stage));
    }
  }

  /** Expiry comes last, because its deletions are not undone. */
  private Keep sweep(String key, FleetTurn turn, StoredFacts stored, Expiry expiry, Outlet stage) {
    Instant now = now();
    // While there is a backlog, a fleet that seems idle may only be further back in the queue.
    boolean caughtUp =
        listeningSince.plus(Instants.shorter(BACKLOG, settings.settleAfter())).isBefore(now);
    Fleet fleet = turn.fleet();
    List<?> before = sweptFields(fleet.state());
    if (caughtUp && fleet.state().getLastSeen().plus(settings.retention()).isBefore(now)) {
      turn.resolveAlerts();
      if (expiry.forget(fleet, stored)) {
        stage.retract(Topics.FLEET_STATUS, key);
        return Keep.FORGOTTEN;
      }
    } else if (!turn.isSetAside()) {
      if (caughtUp) {
        fleet.assumeCompleteIfIdle(now);
      }
      finish(key, turn);
      expiry.trim(fleet, stored, now);
    }
    return before.equals(sweptFields(fleet.state())) ? Keep.UNCHANGED : Keep.CHANGED;
  }

  /** What a sweep can change. The other fleets are not written again. */
  private static List<?> sweptFields(FleetState state) {
    return Arrays.asList(
        state.getAssumedComplete(),
        state.getFrozenBefore(),
        state.getDeleting(),
        state.getFiring(),
        state.getEasingSince(),
        state.getSetAsideAt());
  }

  private void finish(String key, FleetTurn turn) {
    Instant due = turn.finish(listeningSince);
    deferred.compute(key, (unused, old) -> due);
  }

  /**
   * Does the work, or else does it with the fleet set aside. Returns the failure if that failed
   * too.
   *
   * @param stored the state as it was, since a failed turn has changed that of {@code fleet}
   */
  private Optional<RuleFailure> guarded(
      String key, Held fleet, Supplier<FleetState> stored, Work work) {
    return attempt(key, fleet, work)
        .flatMap(
            failure ->
                attempt(
                    key,
                    new Held(stored.get()),
                    (turn, table, stage) -> {
                      turn.setAside(failure);
                      return work.in(turn, table, stage) == Keep.FORGOTTEN
                          ? Keep.FORGOTTEN
                          : Keep.CHANGED;
                    }));
  }

  private Optional<RuleFailure> attempt(String key, Held fleet, Work work) {
    StoredFacts stored = new StoredFacts(facts, key, fleet.tails());
    Optional<RuleFailure> failure =
        outlet.staged(
            stage -> {
              FleetTurn turn =
                  new FleetTurn(fleet.state(), stored, settings, stage, now(), deferred.get(key));
              Keep keep = work.in(turn, stored, stage);
              if (keep == Keep.CHANGED) {
                fleets.put(key, fleet.state());
                held.put(key, fleet);
              } else if (keep == Keep.FORGOTTEN) {
                fleets.put(key, null);
                held.drop(key);
              }
            });
    if (failure.isPresent()) {
      stored.undo();
      held.drop(key);
    }
    return failure;
  }

  private Instant now() {
    return Instant.ofEpochMilli(context.currentSystemTimeMs());
  }
}
