package io.fleetwatch.app.probe;

import io.fleetwatch.app.probe.ProbeRunner.Subject;
import io.fleetwatch.producers.probe.Examiner;
import io.fleetwatch.producers.probe.Plan;
import io.fleetwatch.producers.probe.Target;
import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.schemas.drift.RoundSheet;
import io.fleetwatch.streams.drift.DriftRule;
import io.fleetwatch.streams.drift.DriftTopology;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;

/** One visit of a canary to every replica, for its answers to the fixed prompts. */
final class AnswerRound {
  private AnswerRound() {}

  /**
   * The records to publish; none if nobody answered, since that shows nothing.
   *
   * @param balanced whether one target's replies may name several replicas
   */
  static List<RoundSheet> collect(
      ProbeRunner runner,
      List<Supplier<Target>> targets,
      boolean balanced,
      Plan plan,
      DriftRule rule)
      throws InterruptedException {
    Map<String, AnswerSheet> sheets = new TreeMap<>();
    for (Supplier<Target> opener : targets) {
      try (Target target = opener.get()) {
        List<Subject> subjects = runner.subjects(target, plan);
        for (Subject subject : subjects) {
          Examiner examiner =
              new Examiner(subject.target(), subject.profile(), subject.plan(), runner.clock());
          if (targets.size() == 1 && subjects.size() == 1 && !balanced) {
            // With no peer there is nothing to ask, but an alert about former peers must resolve.
            return round(List.of(examiner.blank()), rule);
          }
          examiner
              .examine(balanced)
              .forEach(sheet -> sheets.putIfAbsent(sheet.getReplica(), sheet));
        }
      }
    }
    boolean silent = sheets.values().stream().allMatch(sheet -> sheet.getAnswers().isEmpty());
    return silent
        ? List.of()
        : round(sheets.values().stream().limit(DriftTopology.MAX_SHEETS).toList(), rule);
  }

  private static List<RoundSheet> round(List<AnswerSheet> sheets, DriftRule rule) {
    String id = UUID.randomUUID().toString();
    return sheets.stream()
        .map(sheet -> new RoundSheet(id, sheets.size(), rule.leastEffect(), sheet))
        .toList();
  }
}
