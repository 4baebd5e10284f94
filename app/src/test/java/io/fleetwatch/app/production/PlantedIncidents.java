package io.fleetwatch.app.production;

import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.schemas.drift.AnswerStep;
import io.fleetwatch.schemas.drift.FixedAnswer;
import io.fleetwatch.schemas.drift.RoundSheet;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.streams.drift.DriftRule;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.specific.SpecificRecord;

/**
 * Three incidents, told a record at a time so that each rests on state: a fleet loses all its
 * capacity and recovers, another's never arrives, and a replica drifts and is mended.
 */
final class PlantedIncidents {
  /** The stories need these, to fit in the minutes by which a poll may be ahead of the clock. */
  static final String SETTINGS = "fleets: {no_capacity_after: 20s, resolve_after: 20s}";

  static final int STEPS = 12;

  private static final int REPLICAS = 3;

  private final String name;
  private final Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS);

  PlantedIncidents(String name) {
    this.name = name;
  }

  List<SpecificRecord> step(int step) {
    List<SpecificRecord> records = new ArrayList<>();
    records.add(poll("down", step, 2, step >= 1 && step <= 5 ? 0 : 2, 900));
    records.add(poll("stalled", step, step == 0 ? 2 : 4, 2, 60));
    int round = step / REPLICAS;
    int replica = step % REPLICAS;
    records.add(sheet(round, replica, replica == 0 && (round == 1 || round == 2)));
    return records;
  }

  private CapacityReport poll(String fleet, int step, int desired, int current, double patience) {
    return CapacityReport.newBuilder()
        .setFleet(Sample.fleet(name + "-" + fleet))
        .setPolls(List.of(new CapacityPoll(start.plusSeconds(10L * step), desired, current)))
        .setPolicy(FleetPolicy.newBuilder().setMaxAvailabilityLagSeconds(patience).build())
        .build();
  }

  private RoundSheet sheet(int round, int replica, boolean drifts) {
    AnswerStep step =
        new AnswerStep(1, List.of(1, 2, 3), List.of(-0.3f, drifts ? -1.5f : -2.9f, -3.1f));
    List<FixedAnswer> answers =
        IntStream.range(0, 2 * DriftRule.LEAST_PROMPTS)
            .mapToObj(i -> new FixedAnswer(i / 2, 9, List.of(step)))
            .toList();
    return new RoundSheet(
        "round-" + round,
        REPLICAS,
        DriftRule.DEFAULT_LEAST_EFFECT,
        new AnswerSheet(name, "r-" + replica, "m", null, "prompts", Instant.now(), answers));
  }
}
