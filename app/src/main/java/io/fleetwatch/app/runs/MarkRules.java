package io.fleetwatch.app.runs;

import static java.util.stream.Collectors.joining;

import io.fleetwatch.app.runs.RunBook.Listed;
import io.fleetwatch.producers.recordings.BadInput;
import io.fleetwatch.producers.recordings.FleetNames;
import io.fleetwatch.producers.recordings.Runs;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.merge.RunMerge;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decides whether marks fit the runs so far, counting those that it has already let in. */
final class MarkRules {
  private final List<Listed> runs;

  MarkRules(List<Listed> runs) {
    this.runs = new ArrayList<>(runs);
  }

  /** The known run that a mark is for. The fleet's resource is empty if the mark names none. */
  Optional<Listed> find(FleetId named, String runId) {
    List<Listed> found =
        runs.stream()
            .filter(known -> known.run().getRunId().equals(runId))
            .filter(
                known -> named.getResource().isEmpty() || FleetNames.mayMean(named, known.fleet()))
            .toList();
    if (found.size() > 1) {
      throw new BadInput(
          "run %s is on %s; give its resource, region and account"
              .formatted(
                  runId,
                  found.stream()
                      .map(known -> FleetNames.describe(known.fleet()))
                      .collect(joining(" and on "))));
    }
    return found.stream().findFirst();
  }

  /** Throws {@link BadInput} if the mark can't stand. */
  void admit(FleetId fleet, Optional<Listed> known, Run mark) {
    Run run = known.map(listed -> merged(listed.run(), mark)).orElse(mark);
    if (run.getStart() == null) {
      throw new BadInput("there is no run " + mark.getRunId() + "; send its start first");
    }
    Runs.checkTimes(run);
    for (Listed other : runs) {
      Run rival = other.run();
      if (other.fleet().equals(fleet)
          && !rival.getRunId().equals(run.getRunId())
          && rival.getStart() != null
          && Runs.overlap(rival, run)) {
        throw new BadInput(
            "run %s would overlap run %s (%s); a fleet has one run at a time%s"
                .formatted(
                    run.getRunId(),
                    rival.getRunId(),
                    Runs.window(rival),
                    rival.getEnd() == null ? ", so end that one first" : ""));
      }
    }
    known.ifPresent(runs::remove);
    runs.add(new Listed(fleet, run));
  }

  /** A script that reuses an id would otherwise overwrite the earlier trial. */
  private static Run merged(Run run, Run mark) {
    if (mark.getStart() != null
        && run.getStart() != null
        && !mark.getStart().equals(run.getStart())
        && mark.getEnd() == null) {
      throw new BadInput(
          "run %s exists (%s); use a new id, or send both start and end to correct it"
              .formatted(run.getRunId(), Runs.window(run)));
    }
    return RunMerge.with(RunMerge.with(null, run, Instant.EPOCH), mark, Instant.ofEpochMilli(1))
        .getRun();
  }
}
