package io.fleetwatch.streams.drift;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.schemas.drift.DriftWatch;
import io.fleetwatch.schemas.drift.ReplicaComparison;
import io.fleetwatch.schemas.drift.RoundSheet;
import io.fleetwatch.streams.plumbing.Intake;
import io.fleetwatch.streams.plumbing.Outlet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/** Gathers each round's sheets, and compares them when the last has come. */
final class DriftProcessor implements Processor<String, byte[], String, Outlet.Item> {
  /** A round's sheets are sent together, so after this long the rest are lost. */
  private static final Duration ROUND_PATIENCE = Duration.ofMinutes(10);

  /** How long a deployment is remembered after its last round. */
  static final Duration IDLE = Duration.ofDays(1);

  private final Intake<RoundSheet> intake;
  private ProcessorContext<String, Outlet.Item> context;
  private Outlet outlet;
  private KeyValueStore<String, AnswerSheet> sheets;
  private KeyValueStore<String, DriftWatch> watches;

  @SuppressWarnings("NullAway.Init") // Streams calls init first.
  DriftProcessor(Intake<RoundSheet> intake) {
    this.intake = intake;
  }

  @Override
  public void init(ProcessorContext<String, Outlet.Item> context) {
    this.context = context;
    outlet = new Outlet(context);
    sheets = context.getStateStore(DriftTopology.SHEETS);
    watches = context.getStateStore(DriftTopology.WATCHES);
    context.schedule(
        Duration.ofMinutes(1),
        PunctuationType.WALL_CLOCK_TIME,
        now -> sweep(Instant.ofEpochMilli(now)));
  }

  @Override
  public void process(Record<String, byte[]> record) {
    RoundSheet arrival =
        intake.read(record, context, letter -> outlet.put(Topics.DEAD_LETTERS, letter));
    if (arrival == null) {
      return;
    }
    Instant now = Instant.ofEpochMilli(context.currentSystemTimeMs());
    AnswerSheet sheet = arrival.getSheet();
    // A backlog's sheets are old, and must still wait for each other.
    sheet.setTime(now);
    String prefix = Keys.join(sheet.getDeployment(), arrival.getRound(), "");
    sheets.put(prefix + Keys.join(sheet.getReplica()), sheet);
    List<KeyValue<String, AnswerSheet>> round =
        drain(sheets.prefixScan(prefix, new StringSerializer()));
    if (round.size() >= arrival.getSheets()) {
      round.forEach(entry -> sheets.delete(entry.key));
      // The broker's time, so that a replay of the topic finds the same durations.
      Instant received = Instant.ofEpochMilli(record.timestamp());
      outlet
          .staged(
              out ->
                  compare(
                      arrival, round.stream().map(entry -> entry.value).toList(), received, out))
          .ifPresent(
              failure ->
                  outlet.put(
                      Topics.DEAD_LETTERS,
                      intake.deadLetter(record, context, failure.rejection())));
    }
  }

  private void compare(RoundSheet last, List<AnswerSheet> round, Instant time, Outlet out) {
    String deployment = last.getSheet().getDeployment();
    DriftRule rule = new DriftRule(last.getLeastEffect());
    ReplicaComparison comparison =
        new ReplicaComparison(
            deployment, time, rule.leastEffect(), ReplicaGroupRule.of(rule, round));
    out.put(Topics.DRIFT, comparison);
    DriftWatch known = watches.get(deployment);
    DriftWatch watch = known != null ? known : DriftAlertRule.fresh(time);
    DriftAlertRule.review(watch, comparison).ifPresent(alert -> out.put(Topics.ALERTS, alert));
    watches.put(deployment, watch);
  }

  private void sweep(Instant now) {
    for (KeyValue<String, AnswerSheet> entry : drain(sheets.all())) {
      if (entry.value.getTime().plus(ROUND_PATIENCE).isBefore(now)) {
        sheets.delete(entry.key);
      }
    }
    for (KeyValue<String, DriftWatch> entry : drain(watches.all())) {
      if (entry.value.getComparedAt().plus(IDLE).isBefore(now)) {
        DriftAlertRule.next(entry.value, entry.key, null, now)
            .ifPresent(alert -> outlet.put(Topics.ALERTS, alert));
        outlet.retract(Topics.DRIFT, Keys.join(entry.key));
        watches.delete(entry.key);
      }
    }
  }

  private static <T> List<KeyValue<String, T>> drain(KeyValueIterator<String, T> entries) {
    try (entries) {
      List<KeyValue<String, T>> all = new ArrayList<>();
      entries.forEachRemaining(all::add);
      return all;
    }
  }
}
