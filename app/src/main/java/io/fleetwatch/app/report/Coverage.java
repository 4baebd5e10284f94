package io.fleetwatch.app.report;

import io.fleetwatch.streams.elasticity.CapacityStep;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.Need;
import io.fleetwatch.streams.lag.rules.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * For how much of a fleet's past the rules could have noticed a late decision.
 *
 * @param doubts why they could not for the rest, as sentences with a remedy
 */
record Coverage(double judgedShare, double longestGapSeconds, List<String> doubts) {
  private static final double ENOUGH_SHARE = 0.95;
  private static final Duration LONG_GAP = Duration.ofHours(1);

  static Coverage of(Timeline timeline, List<CapacityStep> steps) {
    double all = 0;
    double judged = 0;
    double unpolled = 0;
    double asleep = 0;
    double gap = 0;
    double longest = 0;
    Instant longestEnd = Instants.BEGINNING;
    for (CapacityStep step : steps) {
      all += step.seconds();
      if (step.judged()) {
        judged += step.seconds();
        gap = 0;
        continue;
      }
      unpolled += step.desired() == null ? step.seconds() : 0;
      asleep += Objects.equals(step.desired(), 0) ? step.seconds() : 0;
      gap += step.seconds();
      if (gap > longest) {
        longest = gap;
        longestEnd = step.to();
      }
    }
    double share = all == 0 ? 0 : judged / all;
    List<String> doubts = new ArrayList<>();
    if (judged == 0) {
      doubts.addAll(whatIsMissing(timeline, unpolled == all));
    } else if (share < ENOUGH_SHARE || longest > LONG_GAP.toSeconds()) {
      addGap(doubts, unpolled, "The desired count is unknown for %s.");
      addGap(
          doubts,
          asleep,
          "The fleet was at zero for %s with no signal to show a missed wake. Add the demand signal.");
      addGap(doubts, all - judged - unpolled - asleep, "No metric with a threshold covers %s.");
      doubts.add(
          "The longest gap lasted %s, until %s."
              .formatted(Amounts.duration(longest), Amounts.time(longestEnd)));
    }
    return new Coverage(share, longest, List.copyOf(doubts));
  }

  private static void addGap(List<String> doubts, double seconds, String sentence) {
    if (seconds >= 1) {
      doubts.add(sentence.replace("%s", Amounts.duration(seconds)));
    }
  }

  private static List<String> whatIsMissing(Timeline timeline, boolean noCounts) {
    List<String> missing = new ArrayList<>();
    if (noCounts) {
      missing.add(
          "There is no series of desired counts. In files, add a table with the columns time, resource, desired and current.");
    }
    if (timeline
        .next(Instants.BEGINNING, List.of(FactKind.LOAD, FactKind.FURTHER_LOAD, FactKind.LATENCY))
        .equals(Instants.FOREVER)) {
      missing.add(
          "There is no load or latency metric. Check the fleet's query, or in files, add a table with the columns time, resource, signal, period_seconds and value.");
    } else if (Need.bySeries(timeline, Instants.BEGINNING, Instants.FOREVER).values().stream()
        .flatMap(List::stream)
        .noneMatch(Need::judged)) {
      missing.add(
          "No threshold says when load is high. Set load_threshold for the fleet, or in files, add the column policy_load_threshold to the capacity table.");
    } else if (!noCounts) {
      missing.add("The counts and the metrics cover different times. Check their time zones.");
    }
    return missing;
  }
}
