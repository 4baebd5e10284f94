package io.fleetwatch.fuzz;

import static io.fleetwatch.fuzz.Invariants.require;

import io.fleetwatch.producers.recordings.Reading;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.Run;
import java.io.IOException;
import java.time.Instant;
import java.util.List;

/**
 * Any bytes, read as a load tool's results or a saved metric query, are refused or give sound
 * facts.
 */
public final class ToolFuzzer {
  private static final FleetId FLEET =
      FleetId.newBuilder().setNamespace("fuzz").setResource("llm/chat").build();

  /** So long that every tool's times lie in it. */
  private static final Run RUN =
      Run.newBuilder()
          .setRunId("run")
          .setStart(Instant.parse("2010-01-01T00:00:00Z"))
          .setEnd(Instant.parse("2030-01-01T00:00:00Z"))
          .setSloSeconds(2.0)
          .build();

  private ToolFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    Reading reading = Reading.ofRun(FLEET, RUN, List.of(InputFiles.write("run.csv", bytes)));
    Invariants.check(reading);
    boolean read =
        reading.recordings().stream()
            .anyMatch(r -> !r.tallies().isEmpty() || !r.points().isEmpty());
    require(read || !reading.problems().isEmpty(), "a file is never passed over in silence");
  }
}
