package io.fleetwatch.producers.recordings;

import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.schemas.fleets.Run;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What was wrong with a study's files, for its runs to carry. The ranking outlives the terminal's
 * messages, and takes its warnings from there.
 *
 * @param badInput the first thing that was left out, and how many more were
 * @param inputAssumed the same for what was assumed
 */
public record Doubts(@Nullable String badInput, @Nullable String inputAssumed) {
  /** With the count, this fits in a cell of the runs table. */
  private static final int LONGEST = 480;

  public static Doubts of(List<Problem> problems) {
    return new Doubts(summary(problems, Severity.ERROR), summary(problems, Severity.WARNING));
  }

  public List<Recording> addTo(List<Recording> recordings) {
    return recordings.stream()
        .map(r -> r.as(r.fleet().getNamespace(), r.runs().stream().map(this::addTo).toList()))
        .toList();
  }

  private Run addTo(Run run) {
    return Run.newBuilder(run)
        .setBadInput(badInput == null ? run.getBadInput() : badInput)
        .setInputAssumed(inputAssumed == null ? run.getInputAssumed() : inputAssumed)
        .build();
  }

  private static @Nullable String summary(List<Problem> problems, Severity severity) {
    List<Problem> found = problems.stream().filter(each -> each.severity() == severity).toList();
    if (found.isEmpty()) {
      return null;
    }
    String first = found.get(0).toString().replace('\0', ' ');
    // The cause comes last, and says more than the start of a long path.
    return (first.length() > LONGEST ? "..." + first.substring(first.length() - LONGEST) : first)
        + (found.size() > 1 ? " (and " + (found.size() - 1) + " more)" : "");
  }
}
