package io.fleetwatch.app.replay;

import io.fleetwatch.app.manifests.Candidate;
import io.fleetwatch.app.report.Amounts;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.lag.StudyWarning;
import io.fleetwatch.streams.elasticity.Elasticity;
import io.fleetwatch.streams.lag.rules.CountChange;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.policies.ModelledFleet.Scene;
import io.fleetwatch.streams.replay.OwnPolicy;
import io.fleetwatch.streams.replay.RecordedFleet;
import io.fleetwatch.streams.replay.Yardstick;
import io.fleetwatch.streams.study.Figures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a replay's figures rest on, and the reasons to doubt them. */
record ReplayCaveats(RecordedFleet recorded, Yardstick yardstick, List<Candidate> candidates) {
  private static final double ENOUGH_SHARE = 0.95;

  List<String> assumptions(boolean provisioningIsMedian) {
    Scene scene = yardstick.scene();
    List<String> all = new ArrayList<>();
    all.add(
        "Demand does not depend on capacity. In a real fleet, queues and retries grow while it is short.");
    all.add(
        "Demand is %s, in the unit of each policy's target. It changes every %s, so no lag is finer than that."
            .formatted(
                recorded.derived() ? "the recorded load times the count" : "the recorded signal",
                length(scene.demand().spacing())));
    all.add(
        "One replica can take a load of %s. With fewer than that calls for, a fleet is short."
            .formatted(Figures.number(yardstick.threshold())));
    all.add(
        "A new replica is in service after %s%s."
            .formatted(
                length(scene.provisioning()),
                provisioningIsMedian ? ", the recording's median" : ""));
    all.add(
        scene.metricDelay().isZero()
            ? "A metric reaches the autoscaler at once. Set --metric-delay if yours takes time."
            : "A metric reaches the autoscaler after %s.".formatted(length(scene.metricDelay())));
    candidates.forEach(candidate -> all.addAll(candidate.assumptions()));
    return all.stream().distinct().toList();
  }

  List<StudyWarning> warnings(
      @Nullable OwnPolicy own,
      boolean thresholdAssumed,
      Elasticity measured,
      List<String> problems) {
    List<StudyWarning> warnings = new ArrayList<>();
    if (own == null) {
      warnings.add(
          new StudyWarning(
              "model-unchecked",
              recorded.decisions().stream().allMatch(CountChange::outside)
                  ? "The recording has no decision to check the models against."
                  : "The recording does not state its policy, and none of these gives its decisions. If the fleet ran one of them, these figures can't be trusted."));
    } else if (!own.match().isTrusted()) {
      warnings.add(
          new StudyWarning(
              "model-mismatch",
              "The model does not give the fleet's own decisions, so the other replays can't be trusted."
                  + " Give the fleet's own file as a --policy too, and check --metric-delay, --sync-period and that demand is what it scales on."));
    }
    if (thresholdAssumed) {
      warnings.add(
          new StudyWarning(
              "threshold-assumed",
              "The recording has no load threshold, so all policies are held to the lowest of their own. Set --load-threshold to what one replica can take."));
    }
    List<String> metrics =
        Stream.concat(
                Stream.ofNullable(recorded.policy()).map(FleetPolicy::getLoadMetric),
                candidates.stream().map(Candidate::metric))
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    if (metrics.stream().anyMatch(metric -> !Candidate.isSameMetric(metric, metrics.get(0)))) {
      warnings.add(
          new StudyWarning(
              "other-metric",
              "%s are all taken to be the one recorded demand. If their units differ, these figures are wrong."
                  .formatted(String.join(" and ", metrics))));
    }
    Scene scene = yardstick.scene();
    double share =
        measured.measuredSeconds() / Instants.seconds(scene.from(), scene.demand().end());
    if (share < ENOUGH_SHARE) {
      warnings.add(
          new StudyWarning(
              "demand-gaps",
              "Demand is known for only %s of the time. In the gaps, policies hold still and nothing is counted."
                  .formatted(Amounts.percent(share))));
    }
    problems.forEach(problem -> warnings.add(new StudyWarning("bad-input", problem)));
    return warnings;
  }

  private static String length(Duration duration) {
    return Amounts.duration(duration.toMillis() / 1000.0);
  }
}
