package io.fleetwatch.streams.drift;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.schemas.drift.DriftWatch;
import io.fleetwatch.schemas.drift.RoundSheet;
import io.fleetwatch.streams.plumbing.Intake;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.plumbing.Rejection;
import io.fleetwatch.streams.plumbing.StateSerde;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** The canaries' answer sheets into comparisons of replicas, and alerts. */
public final class DriftTopology {
  /** The most replicas in a round. */
  public static final int MAX_SHEETS = 256;

  static final String SHEETS = "sheets";
  static final String WATCHES = "watches";

  private static final String STAGE = "compare";
  private static final int MAX_NAME = 500;
  private static final int MAX_LISTED = 20;

  private DriftTopology() {}

  public static Topology build(Wire wire, StreamsConfig config) {
    StreamsBuilder builder = new StreamsBuilder(new TopologyConfig(config));
    builder.addStateStore(store(SHEETS, AnswerSheet.class));
    builder.addStateStore(store(WATCHES, DriftWatch.class));
    Outlet.drain(
        Intake.source(builder, wire, Topics.ANSWERS)
            .process(
                () ->
                    new DriftProcessor(
                        new Intake<>(wire, Topics.ANSWERS, DriftTopology::rejection)),
                Named.as(STAGE),
                SHEETS,
                WATCHES),
        STAGE,
        wire,
        Topics.DRIFT,
        Topics.ALERTS,
        Topics.DEAD_LETTERS);
    return builder.build();
  }

  /** In memory, since a round's sheets are kept only until its last has come. */
  private static <T extends SpecificRecord> StoreBuilder<?> store(String name, Class<T> type) {
    return Stores.keyValueStoreBuilder(
        Stores.inMemoryKeyValueStore(name), Serdes.String(), new StateSerde<>(type));
  }

  private static Optional<Rejection> rejection(RoundSheet round, Instant unusedReceived) {
    AnswerSheet sheet = round.getSheet();
    String fault = null;
    if (round.getSheets() < 1 || round.getSheets() > MAX_SHEETS) {
      fault = "sheets must be from 1 to " + MAX_SHEETS;
    } else if (!DriftRule.isLeastEffect(round.getLeastEffect())) {
      fault =
          "least_effect must be from %s to %s"
              .formatted(DriftRule.MIN_LEAST_EFFECT, DriftRule.MAX_LEAST_EFFECT);
    } else if (Stream.of(
            round.getRound(),
            sheet.getDeployment(),
            sheet.getReplica(),
            sheet.getModel(),
            sheet.getFingerprint())
        .anyMatch(name -> name != null && (name.isEmpty() || name.length() > MAX_NAME))) {
      fault = "A name must have 1 to " + MAX_NAME + " characters";
    } else if (sheet.getAnswers().stream()
        .flatMap(answer -> answer.getSteps().stream())
        .anyMatch(step -> step.getListed().size() > MAX_LISTED)) {
      fault = "A step may list at most " + MAX_LISTED + " tokens";
    }
    return Optional.ofNullable(fault).map(Rejection::invalid);
  }
}
