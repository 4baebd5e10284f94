package io.fleetwatch.streams.lag.state;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.streams.lag.ReportCheck;
import io.fleetwatch.streams.lag.alerts.FleetAlerts;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.Timeline;
import io.fleetwatch.streams.plumbing.Intake;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.plumbing.Rejection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

/**
 * Merges the five fleet topics into timelines and publishes what they show.
 *
 * <p>A revision normally follows its record at once. One that reads many facts, as in a replay or
 * an episode that lasts for hours, waits until enough records or time have gone by to pay for it,
 * which keeps the cost per record constant.
 */
public final class FleetProcessor implements Processor<String, byte[], String, Outlet.Item> {
  public static final String FLEETS = "fleets";
  public static final String FACTS = "fleet-facts";

  private static final int FREE_READS = 500;
  private static final int READS_PER_ARRIVAL = 20;
  private static final int READS_PER_TURN = 50_000;
  private static final Duration TICK = Duration.ofMillis(250);
  private static final Duration LONGEST_DEFERRAL = Duration.ofSeconds(10);
  private static final Duration ROUTINE_WAIT_PER_READ = Duration.ofMillis(50);
  private static final Duration SWEEP = Duration.ofSeconds(10);

  /** A sweep takes the fleets a page at a time, so that it never crowds out the records. */
  private static final int FLEETS_PER_SWEEP = 500;

  /** A record that waited this long to be read shows that there is a backlog. */
  private static final Duration BACKLOG = Duration.ofSeconds(30);

  private final LagSettings settings;
  private final Map<String, Intake<?>> intakes = new HashMap<>();

  /** When each deferred revision is due. The sweep finds them again after a restart. */
  private final Map<String, Instant> deferred = new LinkedHashMap<>();

  private ProcessorContext<String, Outlet.Item> context;
  private KeyValueStore<String, FleetState> fleets;
  private KeyValueStore<Bytes, Fact> facts;
  private Outlet outlet;
  private String sweepFrom = "";
  private Instant listeningSince = Instants.BEGINNING;

  @SuppressWarnings("NullAway.Init")
  public FleetProcessor(Wire wire, LagSettings settings) {
    this.settings = settings;
    for (Topic<?> topic : Fleet.INPUTS) {
      intakes.put(wire.name(topic), new Intake<>(wire, topic, ReportCheck::of));
    }
  }

  @Override
  public void init(ProcessorContext<String, Outlet.Item> context) {
    this.context = context;
    fleets = context.getStateStore(FLEETS);
    facts = context.getStateStore(FACTS);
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
  public void process(Record<String, byte[]> record) {
    Intake<?> intake = requireNonNull(intakes.get(context.recordMetadata().orElseThrow().topic()));
    SpecificRecord event =
        intake.read(record, context, letter -> outlet.put(Topics.DEAD_LETTERS, letter));
    if (event == null) {
      return;
    }
    Instant now = now();
    Instant received = Instant.ofEpochMilli(record.timestamp());
    if (received.plus(BACKLOG).isBefore(now)) {
      listeningSince = now;
    }
    FleetReport report = FleetReport.of(event);
    FleetState known = fleets.get(record.key());
    Visit visit =
        new Visit(record.key(), known != null ? known : Fleet.newState(report.fleet(), now));
    Optional<Rejection> late = visit.fleet.lateness(report);
    if (late.isPresent()) {
      outlet.put(Topics.DEAD_LETTERS, intake.deadLetter(record, context, late.get()));
      return;
    }
    FleetState state = visit.fleet.state();
    state.setLastSeen(now);
    boolean routine =
        state.getLastCost() > FREE_READS && RepeatedReports.is(report, visit.fleet, now);
    visit.fleet.accept(report, event instanceof CapacityReport polls ? polls : null, received);
    if (state.getLastCost() <= FREE_READS + (long) READS_PER_ARRIVAL * state.getArrivals()) {
      visit.revise();
    }
    if (state.getStaleFrom() != null) {
      Duration wait =
          routine ? ROUTINE_WAIT_PER_READ.multipliedBy(state.getLastCost()) : usualWait(state);
      deferred.merge(record.key(), now.plus(wait), Instants::min);
    }
    visit.finish(known == null);
    fleets.put(record.key(), state);
  }

  private void reviseDeferred() {
    Instant now = now();
    List<String> due =
        deferred.entrySet().stream()
            .filter(entry -> !entry.getValue().isAfter(now))
            .map(Map.Entry::getKey)
            .toList();
    int reads = 0;
    for (int i = 0; i < due.size() && reads < READS_PER_TURN; i++) {
      String key = due.get(i);
      deferred.remove(key);
      FleetState state = fleets.get(key);
      if (state != null) {
        Visit visit = new Visit(key, state);
        visit.revise();
        visit.finish(false);
        fleets.put(key, state);
        reads += visit.table.reads();
      }
    }
  }

  /** Does what no record prompts: quiet sources, settling without marks, and expiry. */
  private void sweep() {
    Instant now = now();
    // While there is a backlog, a fleet that seems idle may only be further back in the queue.
    boolean caughtUp =
        listeningSince.plus(Instants.shorter(BACKLOG, settings.settleAfter())).isBefore(now);
    Expiry expiry = new Expiry();
    List<KeyValue<String, FleetState>> changed = new ArrayList<>();
    try (KeyValueIterator<String, FleetState> all = fleets.range(sweepFrom, null)) {
      for (int i = 0; i < FLEETS_PER_SWEEP && all.hasNext(); i++) {
        KeyValue<String, FleetState> entry = all.next();
        Visit visit = new Visit(entry.key, entry.value);
        List<?> before = sweptFields(entry.value);
        if (caughtUp && entry.value.getLastSeen().plus(settings.retention()).isBefore(now)) {
          publish(FleetAlerts.resolveAll(visit.fleet, now));
          if (expiry.forget(visit.fleet, visit.table)) {
            outlet.retract(Topics.FLEET_STATUS, entry.key);
            changed.add(KeyValue.pair(entry.key, null));
            continue;
          }
        } else {
          if (caughtUp) {
            visit.fleet.assumeCompleteIfIdle(now);
          }
          expiry.trim(visit.fleet, visit.table, now);
          visit.finish(false);
        }
        if (!before.equals(sweptFields(entry.value))) {
          changed.add(entry);
        }
      }
      sweepFrom = all.hasNext() ? all.next().key : "";
    }
    changed.forEach(entry -> fleets.put(entry.key, entry.value));
  }

  /** What a sweep can change. The other fleets are not written again. */
  private static List<?> sweptFields(FleetState state) {
    return List.of(
        state.getAssumedComplete(),
        state.getFrozenBefore(),
        state.getDeleting(),
        state.getFiring());
  }

  private static Duration usualWait(FleetState state) {
    return Instants.shorter(Duration.ofMillis(state.getLastCost()), LONGEST_DEFERRAL);
  }

  private void publish(List<Alert> alerts) {
    alerts.forEach(alert -> outlet.put(Topics.ALERTS, alert));
  }

  private Instant now() {
    return Instant.ofEpochMilli(context.currentSystemTimeMs());
  }

  /** One turn of work on one fleet. */
  private final class Visit {
    final String key;
    final StoredFacts table;
    final Fleet fleet;
    private final List<?> status;

    Visit(String key, FleetState state) {
      this.key = key;
      this.table = new StoredFacts(facts, key);
      this.fleet = new Fleet(state, new Timeline(state.getStatus().getFleet(), table), settings);
      this.status = fleet.statusFields();
    }

    void revise() {
      FleetState state = fleet.state();
      Instant stale = state.getStaleFrom();
      if (stale == null) {
        state.setArrivals(0);
        return;
      }
      Revision revision = new Revision(fleet, outlet);
      while (stale != null && table.reads() < READS_PER_TURN) {
        revision.step(stale);
        stale = state.getStaleFrom();
      }
      state.setLastCost(table.reads());
      state.setArrivals(0);
      deferred.remove(key);
      if (stale != null) {
        deferred.put(key, now());
      }
    }

    void finish(boolean isNew) {
      FleetState state = fleet.state();
      if (state.getStaleFrom() != null) {
        deferred.putIfAbsent(key, now().plus(usualWait(state)));
      }
      if (isNew || !status.equals(fleet.statusFields())) {
        outlet.put(Topics.FLEET_STATUS, state.getStatus());
      }
      publish(FleetAlerts.review(fleet, now(), listeningSince));
    }
  }
}
