package io.fleetwatch.bench;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.RequestReport;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * A study in which every run has a fleet and a configuration of its own, which makes the ranking as
 * long as it can be. Each policy decides 20 s after its spike, and the last run breaches least.
 */
final class StudyTraffic {
  static final String WINNER = "best";

  private static final long REQUESTS = 100_000;

  private StudyTraffic() {}

  static void send(String study, int runs, FleetTraffic.Sink sink) {
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    Instant start = now.minus(Duration.ofHours(1));
    Instant spike = start.plusSeconds(60);
    Instant end = start.plusSeconds(240);
    List<CapacityPoll> polls =
        List.of(
            new CapacityPoll(start, 1, 1),
            new CapacityPoll(spike, 1, 1),
            new CapacityPoll(spike.plusSeconds(20), 2, 1),
            new CapacityPoll(spike.plusSeconds(80), 2, 2),
            new CapacityPoll(end, 2, 2));
    for (int i = 1; i <= runs; i++) {
      String id = study + "-" + i;
      FleetId fleet =
          new FleetId("live", "", "us-east-1", "endpoint/" + id + "/variant/AllTraffic");
      Run run =
          Run.newBuilder()
              .setRunId(id)
              .setStudy(study)
              .setConfig(i == runs ? WINNER : "config-" + i)
              .setMix("chat")
              .setStart(start)
              .setSpike(spike)
              .setEnd(end)
              .setPricePerHour(1.0)
              .build();
      long breached = i == runs ? 0 : 1000 + i * 7919L % 9000;
      sink.send(Topics.RUNS, new RunReport(fleet, now, List.of(run), null));
      sink.send(
          Topics.REQUESTS,
          new RequestReport(fleet, List.of(new RequestTally(spike, REQUESTS, breached)), null));
      sink.send(
          Topics.CAPACITY,
          CapacityReport.newBuilder()
              .setFleet(fleet)
              .setPolls(polls)
              .setCompleteThrough(now)
              .build());
    }
  }
}
