package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.failures.FailureReason;
import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.producers.fleets.FleetCheck.Result;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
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
    Descriptions round = new Descriptions(aws, () -> now);
    FleetApi.Counts counts = new FleetApi.Counts(now, null, null, null, null);
    try {
      counts = api.counts(round);
      check.fact("desired %s, current %s".formatted(or(counts.desired()), or(counts.current())));
    } catch (RuntimeException e) {
      check.fail(PollException.describe(e));
      if (FailureReason.of(e) != FailureReason.DENIED) {
        // Every other call would fail for the same reason, and as slowly.
        return check.result(subject);
      }
    }
    List<FleetApi.Logged> activities =
        check.attempt(() -> api.activities(now.minus(RECENT))).orElse(List.of());
    FleetApi.Limits limits = check.attempt(() -> api.limits(round)).orElse(FleetApi.Limits.UNKNOWN);
    Optional<Scaling> read =
        check
            .attempt(() -> api.policies(round))
            .flatMap(p -> check.attempt(() -> Scaling.of(fleet, limits, p, round.alarmsOf(p))));
    Scaling scaling = read.orElseGet(() -> Scaling.configured(fleet));
    if (read.isPresent()) {
      describe(scaling, scaling.policyAt(counts.desired()));
    }
    warnOfHolds(scaling, new ExplainedPoll(scaling, ExplainedPoll.newestOf(activities)).of(counts));
    for (ScaleOutAlarm alarm : scaling.followed()) {
      check.attempt(() -> new AlarmHistory(aws).transitions(alarm.name(), now.minus(RECENT)));
    }
    Set<MetricQuery> usuallyEmpty =
        scaling.followed().stream()
            .filter(ScaleOutAlarm::wakesFromZero)
            .map(ScaleOutAlarm::signal)
            .collect(Collectors.toSet());
    MetricSeries.all(scaling)
        .forEach(series -> signal(series, usuallyEmpty.contains(series.query())));
    return check.result(subject);
  }

  private void describe(Scaling scaling, FleetPolicy policy) {
    FleetOptions options = scaling.settings().options();
    List<String> names = scaling.policies().stream().map(FleetApi.Policy::name).toList();
    if (options.policy() != null && !names.isEmpty() && !names.contains(options.policy())) {
      check.fail("It has no policy %s. It has %s".formatted(options.policy(), names));
    } else if (policy.getName() == null) {
      check.warn("It has no scaling policy, so nothing will decide to add capacity");
    } else {
      check.fact("policy " + policy.getName());
    }
    if (policy.getLoadMetric() != null) {
      check.fact(
          onset(policy.getLoadMetric(), policy.getThresholdInclusive(), policy.getLoadThreshold()));
    } else if (options.slo() == null) {
      check.warn(
          "It has no scale-out alarm with a fixed threshold, so only a run's spike opens an episode. Set load and load_threshold, or slo");
    }
    for (ScaleOutRule rule : policy.getFurtherRules()) {
      check.fact("policy " + rule.getPolicy());
      check.fact(onset(rule.getMetric(), rule.getThresholdInclusive(), rule.getThreshold()));
    }
    if (scaling.alarms().size() > Scaling.MOST_ALARMS) {
      check.warn(
          "It has %s scale-out alarms, and only %s are followed"
              .formatted(scaling.alarms().size(), Scaling.MOST_ALARMS));
    }
    if (policy.getPlatform() == Platform.SAGEMAKER
        && Objects.equals(policy.getMinCapacity(), 0)
        && options.policy() == null
        && scaling.alarms().stream().noneMatch(ScaleOutAlarm::wakesFromZero)) {
      check.warn(
          "It may scale to zero, and no policy wakes it from there. Add a step policy with an alarm on NoCapacityInvocationFailures or HasBacklogWithoutCapacity");
    }
  }

  private void warnOfHolds(Scaling scaling, CapacityPoll poll) {
    if (poll.getReasonText() != null) {
      check.warn("Scaling out is held up. " + poll.getReasonText());
    }
    scaling.alarms().stream()
        .flatMap(alarm -> alarm.switchedOff().stream())
        .filter(text -> !text.equals(poll.getReasonText()))
        .distinct()
        .forEach(check::warn);
    if (poll.getShortfallText() != null) {
      check.warn("Fewer are in service than desired. " + poll.getShortfallText());
    }
  }

  private void signal(MetricSeries series, boolean usuallyEmpty) {
    var request = new MetricReader.Request(series, now.minus(RECENT), Instant.MAX);
    new MetricReader(aws, billed -> {}).read(List.of(request), now);
    RuntimeException failure = request.failure();
    if (failure != null) {
      check.fail(PollException.describe(failure));
    } else if (request.isEmpty() && !usuallyEmpty) {
      check.warn(
          "%s has no point in the last %s minutes. Unless the fleet is idle, check the metric's dimensions and period"
              .formatted(series.query().name(), RECENT.toMinutes()));
    }
  }

  private static String onset(
      @Nullable String metric, boolean inclusive, @Nullable Double threshold) {
    return "onset at %s %s %s".formatted(metric, inclusive ? "from" : "above", threshold);
  }

  private static String or(@Nullable Integer count) {
    return Objects.toString(count, "unknown");
  }
}
