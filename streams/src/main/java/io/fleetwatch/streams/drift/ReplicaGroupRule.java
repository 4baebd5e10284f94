package io.fleetwatch.streams.drift;

import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.schemas.drift.DriftStanding;
import io.fleetwatch.schemas.drift.ReplicaDistance;
import io.fleetwatch.streams.drift.Drift.Finding;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Sorts a deployment's replicas into groups that compute the same thing. */
final class ReplicaGroupRule {
  /** Bounds the work when every replica differs. Later groups get no second member. */
  private static final int GROUPS_TO_JOIN = 8;

  private final DriftRule rule;

  /** Each group's first member has the least noise, and stands for it. */
  private final List<List<AnswerSheet>> groups = new ArrayList<>();

  private ReplicaGroupRule(DriftRule rule) {
    this.rule = rule;
  }

  /** How each replica stands, in order of name. */
  static List<ReplicaDistance> of(DriftRule rule, List<AnswerSheet> round) {
    record Measured(AnswerSheet sheet, OptionalDouble noise) {}
    List<Measured> byName =
        round.stream()
            .sorted(Comparator.comparing(AnswerSheet::getReplica))
            .map(sheet -> new Measured(sheet, DriftRule.noise(sheet)))
            .toList();
    ReplicaGroupRule grouping = new ReplicaGroupRule(rule);
    byName.stream()
        .filter(one -> one.noise.isPresent())
        .sorted(Comparator.comparingDouble(one -> one.noise.getAsDouble()))
        .forEach(one -> grouping.place(one.sheet));
    grouping.groups.sort(Comparator.comparingInt(group -> -group.size()));
    return byName.stream().map(one -> grouping.standing(one.sheet, one.noise)).toList();
  }

  /**
   * A replica that is shown neither to match nor to differ joins no group, and so accuses nobody.
   */
  private void place(AnswerSheet sheet) {
    List<AnswerSheet> unclear = null;
    boolean differs = groups.isEmpty();
    for (List<AnswerSheet> group : groups.subList(0, Math.min(groups.size(), GROUPS_TO_JOIN))) {
      Finding finding = rule.compare(group.get(0), sheet).finding();
      if (finding == Finding.SAME) {
        group.add(sheet);
        return;
      }
      differs |= finding == Finding.DIFFERENT;
      unclear = finding != Finding.DIFFERENT && unclear == null ? group : unclear;
    }
    if (differs && unclear != null) {
      unclear.add(sheet);
    } else if (differs) {
      groups.add(new ArrayList<>(List.of(sheet)));
    }
  }

  private ReplicaDistance standing(AnswerSheet sheet, OptionalDouble noise) {
    ReplicaDistance.Builder standing =
        ReplicaDistance.newBuilder()
            .setReplica(sheet.getReplica())
            .setModel(sheet.getModel())
            .setFingerprint(sheet.getFingerprint())
            .setStanding(DriftStanding.UNKNOWN);
    noise.ifPresent(standing::setNoise);
    int group = groupOf(sheet);
    boolean largestIsClear = groups.size() < 2 || groups.get(0).size() > groups.get(1).size();
    boolean agrees = group == 0 && largestIsClear;
    AnswerSheet other = yardstick(sheet, group == 0 && !agrees);
    Drift drift = other == null ? null : rule.compare(other, sheet);
    if (other == null || drift == null || drift.finding() == Finding.TOO_FEW) {
      return standing.build();
    }
    standing.setComparedWith(other.getReplica()).setDistance(drift.distance());
    Drift.Cause cause = drift.cause();
    if (agrees) {
      standing.setGroup(1).setStanding(DriftStanding.AGREES);
    } else if (group >= 0 && cause != null) {
      standing.setGroup(group + 1).setStanding(DriftStanding.DIFFERS).setCause(cause.word());
    }
    return standing.build();
  }

  private @Nullable AnswerSheet yardstick(AnswerSheet sheet, boolean secondGroup) {
    return groups.isEmpty()
        ? null
        : groups.get(secondGroup ? 1 : 0).stream()
            .filter(other -> !other.getReplica().equals(sheet.getReplica()))
            .findFirst()
            .orElse(null);
  }

  private int groupOf(AnswerSheet sheet) {
    for (int group = 0; group < groups.size(); group++) {
      if (groups.get(group).stream()
          .anyMatch(member -> member.getReplica().equals(sheet.getReplica()))) {
        return group;
      }
    }
    return -1;
  }
}
