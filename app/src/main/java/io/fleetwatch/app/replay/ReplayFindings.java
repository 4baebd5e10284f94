package io.fleetwatch.app.replay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.manifests.Candidate;
import io.fleetwatch.app.manifests.PolicyContext;
import io.fleetwatch.app.report.FleetPast;
import io.fleetwatch.producers.recordings.FleetNames;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.lag.StudyWarning;
import io.fleetwatch.streams.elasticity.Elasticity;
import io.fleetwatch.streams.lag.rules.Policy;
import io.fleetwatch.streams.lag.rules.Timeline;
import io.fleetwatch.streams.policies.ModelledFleet.Scene;
import io.fleetwatch.streams.policies.ScalingModel;
import io.fleetwatch.streams.replay.ModelledDay;
import io.fleetwatch.streams.replay.OwnPolicy;
import io.fleetwatch.streams.replay.RecordedFleet;
import io.fleetwatch.streams.replay.ReplayRanking;
import io.fleetwatch.streams.replay.ReplayRanking.Place;
import io.fleetwatch.streams.replay.Yardstick;
import io.fleetwatch.streams.study.StudyLimits;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How each policy would have done on one fleet's demand.
 *
 * @param own null if the models could not be checked against the fleet
 * @param ownReplay of that policy, which may be one of the replays too
 * @param replays those that were asked for, in that order
 * @param places best first
 */
public record ReplayFindings(
    FleetId fleet,
    Yardstick yardstick,
    StudyLimits limits,
    @Nullable Double pricePerHour,
    @Nullable OwnPolicy own,
    @Nullable PolicyFindings ownReplay,
    List<PolicyFindings> replays,
    List<Place> places,
    List<String> assumptions,
    List<StudyWarning> warnings) {

  private static final String REBUILT = "(the fleet's own)";

  /**
   * Replays them.
   *
   * @param problems what was wrong with the input
   */
  public static ReplayFindings of(
      FleetPast past, ReplayRequest request, @Nullable Double givenPrice, List<String> problems) {
    RecordedFleet recorded = recorded(past, request);
    FleetPolicy policy =
        FleetPolicy.newBuilder(
                requireNonNullElse(recorded.policy(), FleetPolicy.newBuilder().build()))
            .setLoadThreshold(
                recorded.threshold() != null ? recorded.threshold() : request.threshold())
            .build();
    PolicyContext context = new PolicyContext(policy, request.sync());
    List<Candidate> written =
        request.files().stream().map(file -> file.candidate(context)).toList();
    List<Candidate> asked =
        request.variants().stream().map(file -> file.candidate(context)).toList();

    Double price = givenPrice != null ? givenPrice : past.pricePerHour();
    StudyLimits limits =
        new StudyLimits(
            requireNonNullElse(
                request.limits().maxLagSeconds(), new Policy(policy, null).limitSeconds()),
            request.limits().maxBreachPercent(),
            request.limits().costWeight());
    Scene scene =
        new Scene(
            recorded.demand(),
            recorded.start(),
            provisioning(request, recorded),
            request.metricDelay());
    Double stated = request.threshold() != null ? request.threshold() : recorded.threshold();
    Yardstick yardstick =
        new Yardstick(
            scene,
            stated != null ? stated : strictest(written),
            requireNonNull(limits.maxLagSeconds()));

    Map<String, ScalingModel> models = new LinkedHashMap<>();
    written.forEach(candidate -> models.put(candidate.name(), candidate.model()));
    OwnPolicy own = OwnPolicy.find(recorded, scene, models, request.sync()).orElse(null);
    Map<String, PolicyFindings> all = new LinkedHashMap<>();
    asked.forEach(c -> all.put(c.name(), PolicyFindings.of(c.name(), c.model(), yardstick)));
    List<PolicyFindings> replays = List.copyOf(all.values());
    PolicyFindings ownReplay =
        own == null
            ? null
            : all.computeIfAbsent(
                requireNonNullElse(own.given(), REBUILT),
                name -> PolicyFindings.of(name, own.model(), yardstick));
    Map<String, List<ModelledDay>> days = new LinkedHashMap<>();
    all.forEach((name, findings) -> days.put(name, findings.days()));

    ReplayCaveats caveats = new ReplayCaveats(recorded, yardstick, asked);
    return new ReplayFindings(
        past.fleet(),
        yardstick,
        limits,
        price,
        own,
        ownReplay,
        replays,
        ReplayRanking.of(past.fleet(), days, limits),
        caveats.assumptions(request.provisioning() == null),
        caveats.warnings(own, stated == null, replays.get(0).elasticity(), problems));
  }

  /** Whether the model of the fleet's own policy fails to give the fleet's decisions. */
  public boolean isDistrusted() {
    return own != null && !own.match().isTrusted();
  }

  public @Nullable String winner() {
    return places.get(0).isFeasible() && !isDistrusted() ? places.get(0).policy() : null;
  }

  PolicyFindings findings(Place place) {
    return Stream.concat(replays.stream(), Stream.ofNullable(ownReplay))
        .filter(findings -> findings.name().equals(place.policy()))
        .findFirst()
        .orElseThrow();
  }

  Place place(PolicyFindings findings) {
    return places.stream()
        .filter(p -> p.policy().equals(findings.name()))
        .findFirst()
        .orElseThrow();
  }

  @Nullable Double cost(Elasticity elasticity) {
    return pricePerHour == null ? null : elasticity.instanceHours() * pricePerHour;
  }

  private static RecordedFleet recorded(FleetPast past, ReplayRequest request) {
    try {
      return RecordedFleet.of(Timeline.of(past.fleet(), past.reports()), request.externalScaler());
    } catch (IllegalArgumentException e) {
      throw new UserError(
          FleetNames.describe(past.fleet()) + " can't be replayed. " + e.getMessage(), e);
    }
  }

  private static Duration provisioning(ReplayRequest request, RecordedFleet recorded) {
    Duration time =
        request.provisioning() != null ? request.provisioning() : recorded.provisioning();
    if (time == null) {
      throw new UserError(
          "The recording shows no new replica coming into service. Say how long that takes, such as --provisioning 5m.");
    }
    return time;
  }

  private static double strictest(List<Candidate> written) {
    return written.stream()
        .mapToDouble(candidate -> candidate.model().threshold())
        .filter(threshold -> threshold > 0)
        .min()
        .orElseThrow(
            () -> new UserError("Say how much load one replica can take, with --load-threshold."));
  }
}
