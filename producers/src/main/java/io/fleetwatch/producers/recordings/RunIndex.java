package io.fleetwatch.producers.recordings;

import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Run;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the runs that a tool's file may belong to. */
final class RunIndex {
  private static final Pattern EXTENSIONS = Pattern.compile("(?i)(\\.[a-z]+)?(\\.gz)?$");

  /** A run, and the recording of its fleet. */
  record Member(Recording recording, Run run) {
    /** As the rules take it: the run's own, or else its policy's, or else its fleet's. */
    @Nullable Double sloSeconds() {
      if (run.getSloSeconds() != null) {
        return run.getSloSeconds();
      }
      return Stream.of(run.getPolicy(), recording.policyAt(Runs.start(run)))
          .filter(policy -> policy != null && policy.getSloSeconds() != null)
          .findFirst()
          .map(FleetPolicy::getSloSeconds)
          .orElse(null);
    }

    boolean hasTallyRows() {
      return recording.tallies().stream().anyMatch(tally -> Runs.covers(run, tally.getTime()));
    }

    Key key() {
      return new Key(recording.fleet(), run.getRunId());
    }
  }

  /** Tells runs apart without comparing their recordings. */
  record Key(FleetId fleet, String runId) {}

  private final List<Member> members = new ArrayList<>();
  private final Map<String, List<Member>> byId = new HashMap<>();
  private final boolean ownsEveryFile;

  /** With {@code ownsEveryFile}, the files were given for the only run, whatever their names. */
  RunIndex(List<Recording> recordings, boolean ownsEveryFile) {
    this.ownsEveryFile = ownsEveryFile;
    for (Recording recording : recordings) {
      for (Run run : recording.runs()) {
        Member member = new Member(recording, run);
        members.add(member);
        byId.computeIfAbsent(run.getRunId(), absent -> new ArrayList<>()).add(member);
      }
    }
  }

  List<Member> all() {
    return members;
  }

  /** The runs of the longest id that starts the file's name, or else is its folder's name. */
  List<Member> namedBy(ToolFile file) {
    if (ownsEveryFile) {
      return members;
    }
    String name = file.name();
    for (int end = name.length(); end > 0; end--) {
      if (isWordBreak(name, end) && byId.containsKey(name.substring(0, end))) {
        return byId.getOrDefault(name.substring(0, end), List.of());
      }
    }
    Path folder = file.path().toAbsolutePath().normalize().getParent();
    return byId.getOrDefault(folder == null ? "" : String.valueOf(folder.getFileName()), List.of());
  }

  /**
   * Those whose ids stand anywhere in the file's name, and of them the ones with the longest id.
   */
  static List<Member> mentionedBy(ToolFile file, List<Member> candidates) {
    List<Member> mentioned =
        candidates.stream().filter(each -> mentions(file.name(), each.run().getRunId())).toList();
    int longest =
        mentioned.stream().mapToInt(each -> each.run().getRunId().length()).max().orElse(0);
    return mentioned.stream().filter(each -> each.run().getRunId().length() == longest).toList();
  }

  /** What the file's name says besides its run, since a run called on-demand names no signal. */
  String restOfName(ToolFile file) {
    String name = EXTENSIONS.matcher(file.name()).replaceFirst("");
    return namedBy(file).stream()
        .map(member -> member.run().getRunId())
        .filter(name::startsWith)
        .findFirst()
        .map(id -> name.substring(id.length()))
        .orElse(name);
  }

  static boolean mentions(String name, String word) {
    for (int at = name.indexOf(word); at >= 0 && !word.isEmpty(); at = name.indexOf(word, at + 1)) {
      if (isWordBreak(name, at - 1) && isWordBreak(name, at + word.length())) {
        return true;
      }
    }
    return false;
  }

  private static boolean isWordBreak(String name, int index) {
    return index < 0 || index >= name.length() || !Character.isLetterOrDigit(name.charAt(index));
  }
}
