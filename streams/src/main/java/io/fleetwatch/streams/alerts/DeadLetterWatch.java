package io.fleetwatch.streams.alerts;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.state.DeadLetterTally;
import io.fleetwatch.streams.plumbing.Intake;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.plumbing.Rejection;
import io.fleetwatch.streams.plumbing.StateSerde;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the dead-letter totals, and raises and resolves the alert about them. */
public final class DeadLetterWatch {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterWatch.class);
  private static final String STAGE = "dead-letter-watch";
  private static final String STORE = "dead-letter-tallies";
  private static final Duration TICK = Duration.ofSeconds(1);

  private DeadLetterWatch() {}

  public static void addTo(StreamsBuilder builder, Wire wire, DeadLetterSettings settings) {
    // One entry per input topic is no work for RocksDB.
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
                Stores.inMemoryKeyValueStore(STORE),
                Serdes.String(),
                new StateSerde<>(DeadLetterTally.class))
            .withCachingEnabled());
    Outlet.drain(
        Intake.source(builder, wire, Topics.DEAD_LETTERS)
            .process(() -> new Counter(wire, new DeadLetterRule(settings)), Named.as(STAGE), STORE),
        STAGE,
        wire,
        Topics.DEAD_LETTER_TOTALS,
        Topics.ALERTS);
  }

  /** Counts on each record and publishes on a tick, so that a flood in is no flood out. */
  @SuppressWarnings("NullAway.Init")
  private static final class Counter implements Processor<String, byte[], String, Outlet.Item> {
    private final DeadLetterRule rule;
    private final List<String> inputs;
    private final Intake<DeadLetter> intake;
    private ProcessorContext<String, Outlet.Item> context;
    private KeyValueStore<String, DeadLetterTally> tallies;
    private Outlet outlet;
    private long skipped;

    Counter(Wire wire, DeadLetterRule rule) {
      this.rule = rule;
      this.inputs = Topics.INPUTS.stream().map(wire::name).toList();
      this.intake = new Intake<>(wire, Topics.DEAD_LETTERS, (letter, received) -> check(letter));
    }

    @Override
    public void init(ProcessorContext<String, Outlet.Item> context) {
      this.context = context;
      this.tallies = context.getStateStore(STORE);
      this.outlet = new Outlet(context);
      context.schedule(
          TICK, PunctuationType.WALL_CLOCK_TIME, now -> publish(Instant.ofEpochMilli(now)));
    }

    @Override
    public void process(Record<String, byte[]> record) {
      DeadLetter letter = intake.read(record, context, this::skip);
      if (letter != null) {
        Instant now = Instant.ofEpochMilli(context.currentSystemTimeMs());
        tallies.put(letter.getTopic(), rule.add(tallies.get(letter.getTopic()), letter, now));
      }
    }

    private Optional<Rejection> check(DeadLetter letter) {
      return inputs.contains(letter.getTopic())
          ? Optional.empty()
          : Optional.of(Rejection.invalid("The topic is not an input: " + letter.getTopic()));
    }

    /** A dead letter about a dead letter could loop, so it is logged, ever more rarely. */
    private void skip(DeadLetter garbage) {
      if (Long.bitCount(++skipped) == 1) {
        LOG.warn(
            "Skipped a record that is no dead letter of ours: topic={} partition={} offset={} reason={} skipped={}",
            garbage.getTopic(),
            garbage.getPartition(),
            garbage.getOffset(),
            garbage.getReason(),
            skipped);
      }
    }

    private void publish(Instant now) {
      for (String topic : inputs) {
        DeadLetterTally tally = tallies.get(topic);
        if (tally == null) {
          continue;
        }
        Optional<Alert> news = rule.news(tally, now);
        if (tally.getUnpublished()) {
          outlet.put(Topics.DEAD_LETTER_TOTALS, tally.getTotal());
        }
        if (news.isPresent()) {
          outlet.put(Topics.ALERTS, news.get());
          tally.setAlert(news.get());
        }
        if (tally.getUnpublished() || news.isPresent()) {
          tally.setUnpublished(false);
          tallies.put(topic, tally);
        }
      }
    }
  }
}
