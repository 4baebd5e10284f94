package io.fleetwatch.producers.recordings;

import io.fleetwatch.producers.memory.HeapShares;
import io.fleetwatch.producers.recordings.Problem.Severity;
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
    return new FileSorter(HeapShares.forCommand().lease()).read(paths);
  }

  public boolean has(Severity severity) {
    return problems.stream().anyMatch(problem -> problem.severity() == severity);
  }
}
