package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.producers.fleets.FleetCheck.Result;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What {@code doctor} finds of one fleet or one discovery rule on AWS. */
final class AwsCheck {
  private static final Duration RECENT = Duration.ofMinutes(30);

  private final FleetCheck check = new FleetCheck();
  private final AwsClients aws;
  private final Instant now;

  AwsCheck(AwsClients aws, Instant now) {
    this.aws = aws;
    this.now = now;
  }

  /** A rule is checked along with the first fleet of each kind that it finds. */
  List<Result> discovery(AwsDiscovery rule) {
    List<Result> results = new ArrayList<>();
    for (AwsResource.Kind kind : rule.kinds().stream().sorted().toList()) {
      Finder finder = new Finder(rule, kind, aws);
      Finder.Found search =
          check.attempt(finder::find).orElse(new Finder.Found(Set.of(), Map.of()));
      search
          .denied()
          .forEach(
              (resource, refusal) ->
                  check.warn(
                      "It skips %s. %s".formatted(resource.id(), PollException.describe(refusal))));
      Set<AwsResource> found = search.fleets();
      if (!found.isEmpty()) {
        check.fact("%s of kind %s".formatted(found.size(), kind.word()));
        results.add(new AwsCheck(aws, now).fleet(finder.settingsOf(found.iterator().next())));
      }
    }
    if (results.isEmpty() && !check.failed()) {
      check.warn("It finds no fleet. Check its region, name and tags, and that scaling is set up");
    }
    results.add(0, check.result("discovery of " + rule.name() + " in " + aws.region()));
    return results;
  }

  Result fleet(AwsFleetSettings fleet) {
    String subject = "fleet " + fleet.resource().id() + " in " + aws.region();
    FleetApi api = FleetApi.of(fleet.resource(), aws);
    try {
      FleetApi.Counts counts = api.counts();
      check.fact("desired %s, current %s".formatted(or(counts.desired()), or(counts.current())));
    } catch (RuntimeException e) {
      check.fail(PollException.describe(e));
      if (PollException.Reason.of(e) != PollException.Reason.DENIED) {
        // Every other call would fail for the same reason, and as slowly.
        return check.result(subject);
      }
    }
    check.attempt(() -> api.activities(now.minus(RECENT)));
    Alarms alarms = new Alarms(aws);
    FleetApi.Limits limits = check.attempt(api::limits).orElse(new FleetApi.Limits(null, null));
    Optional<List<FleetApi.Policy>> policies = check.attempt(api::policies);
    Optional<Scaling> read =
        policies.flatMap(p -> check.attempt(() -> Scaling.of(fleet, limits, p, alarms.of(p))));
    read.ifPresent(scaling -> describe(scaling, fleet, policies.orElseThrow()));
    Scaling scaling = read.orElseGet(() -> Scaling.configured(fleet));
    String alarm = scaling.alarm();
    if (alarm != null) {
      check.attempt(() -> alarms.transitions(alarm, now.minus(RECENT)));
    }
    if (scaling.load() != null) {
      signal(Signal.LOAD, scaling.load());
    }
    if (fleet.options().slo() != null || fleet.latency() != null) {
      AwsSignals.latencyOf(fleet).ifPresent(latency -> signal(Signal.LATENCY, latency));
    }
    return check.result(subject);
  }

  private void describe(Scaling scaling, AwsFleetSettings fleet, List<FleetApi.Policy> policies) {
    FleetPolicy policy = scaling.policy();
    if (policies.isEmpty()) {
      check.warn("It has no scaling policy, so nothing will decide to add capacity");
    } else if (policy.getName() == null) {
      check.fail(
          "It has no policy %s. It has %s"
              .formatted(
                  fleet.options().policy(), policies.stream().map(FleetApi.Policy::name).toList()));
    } else {
      check.fact("policy " + policy.getName());
    }
    if (scaling.load() != null) {
      check.fact(
          "onset at %s above %s".formatted(policy.getLoadMetric(), policy.getLoadThreshold()));
    } else if (fleet.options().slo() == null) {
      check.warn(
          "It has no scale-out alarm with a fixed threshold, so only a run's spike opens an"
              + " episode. Set load and load_threshold, or slo");
    }
  }

  private void signal(Signal signal, MetricQuery query) {
    var request = new MetricReader.Request(signal, query, now.minus(RECENT), Instant.MAX);
    new MetricReader(aws, billed -> {}).read(List.of(request), now);
    RuntimeException failure = request.failure();
    if (failure != null) {
      check.fail(PollException.describe(failure));
    } else if (request.points().isEmpty()) {
      check.warn(
          "%s has no point in the last %s minutes. Unless the fleet is idle, check the metric's dimensions and period"
              .formatted(query.name(), RECENT.toMinutes()));
    }
  }

  private static String or(@Nullable Integer count) {
    return Objects.toString(count, "unknown");
  }
}
