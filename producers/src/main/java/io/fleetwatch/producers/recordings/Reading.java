package io.fleetwatch.producers.recordings;

import io.fleetwatch.producers.memory.HeapShares;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.Run;
import java.nio.file.Path;
import java.util.List;

/**
 * What some files and folders hold.
 *
 * @param exchangeFiles those that hold LLM exchanges, which are no part of a study
 */
public record Reading(
    List<Recording> recordings, List<Path> exchangeFiles, List<Problem> problems) {
  /**
   * Reads files, and the files in folders, telling each one's kind from its columns. Rows that the
   * heap could not hold, with the timelines made of them, are a fatal problem.
   */
  public static Reading of(List<Path> paths) {
    return new FileSorter(HeapShares.forCommand().lease(), null).read(paths);
  }

  /** Reads what tools on this machine wrote during one run, as that run's recording. */
  public static Reading ofRun(FleetId fleet, Run run, List<Path> paths) {
    Recording owner =
        new Recording(fleet, List.of(run), List.of(), List.of(), List.of(), List.of(), List.of());
    return new FileSorter(HeapShares.forCommand().lease(), owner).read(paths);
  }

  public boolean has(Severity severity) {
    return problems.stream().anyMatch(problem -> problem.severity() == severity);
  }
}
