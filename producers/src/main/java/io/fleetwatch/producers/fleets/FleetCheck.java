package io.fleetwatch.producers.fleets;

import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes each call that polling would make, once, and publishes nothing. */
public final class FleetCheck {
  private static final Duration RECENT = Duration.ofMinutes(30);

  /**
   * What a check saw.
   *
   * @param facts what works
   * @param warnings what works, and will find less than its owner may expect
   * @param failures what does not work, each with its cause
   */
  public record Result(
      String subject, List<String> facts, List<String> warnings, List<String> failures) {}

  private final Instant now;
  private final List<String> facts = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();

  private FleetCheck(Instant now) {
    this.now = now;
  }

  /** A discovery rule is checked along with the first fleet of each kind that it finds. */
  public static List<Result> of(FleetSettings settings, Instant now) {
    if (settings instanceof FleetSettings.Prometheus fleet) {
      return List.of(new FleetCheck(now).prometheus(fleet));
    }
    if (settings instanceof FleetSettings.Aws fleet) {
      try (AwsClients aws = new AwsClients(fleet.access())) {
        return List.of(new FleetCheck(now).aws(fleet, aws));
      }
    }
    FleetSettings.Discovery rule = (FleetSettings.Discovery) settings;
    try (AwsClients aws = new AwsClients(rule.access())) {
      return new FleetCheck(now).discovery(rule, aws);
    }
  }

  private List<Result> discovery(FleetSettings.Discovery rule, AwsClients aws) {
    List<Result> results = new ArrayList<>();
    for (AwsResource.Kind kind : rule.kinds().stream().sorted().toList()) {
      Finder finder = new Finder(rule, kind, aws);
      Finder.Found search = attempt(finder::find).orElse(new Finder.Found(List.of(), Map.of()));
      search
          .denied()
          .forEach(
              (resource, refusal) ->
                  warnings.add(
                      "It skips %s. %s".formatted(resource.id(), PollException.describe(refusal))));
      List<AwsResource> found = search.fleets();
      if (!found.isEmpty()) {
        facts.add("%s of kind %s".formatted(found.size(), kind.word()));
        results.add(new FleetCheck(now).aws(finder.settingsOf(found.get(0)), aws));
      }
    }
    if (facts.isEmpty() && failures.isEmpty()) {
      warnings.add(
          "It finds no fleet. Check its region, name and tags, and that scaling is set up");
    }
    results.add(0, result("discovery of " + rule.name() + " in " + aws.region()));
    return results;
  }

  private Result aws(FleetSettings.Aws fleet, AwsClients aws) {
    String subject = "fleet " + fleet.resource().id() + " in " + aws.region();
    FleetApi api = FleetApi.of(fleet.resource(), aws);
    try {
      FleetApi.Counts counts = api.counts();
      facts.add("desired %s, current %s".formatted(or(counts.desired()), or(counts.current())));
    } catch (RuntimeException e) {
      failures.add(PollException.describe(e));
      if (PollException.Reason.of(e) != PollException.Reason.DENIED) {
        // Every other call would fail for the same reason, and as slowly.
        return result(subject);
      }
    }
    attempt(() -> api.activities(now.minus(RECENT)));
    Alarms alarms = new Alarms(aws);
    FleetApi.Limits limits = attempt(api::limits).orElse(new FleetApi.Limits(null, null));
    Optional<List<FleetApi.Policy>> policies = attempt(api::policies);
    Optional<Scaling> read =
        policies.flatMap(p -> attempt(() -> Scaling.of(fleet, limits, p, alarms.of(p))));
    read.ifPresent(scaling -> describe(scaling, fleet, policies.orElseThrow()));
    Scaling scaling = read.orElseGet(() -> Scaling.configured(fleet));
    String alarm = scaling.alarm();
    if (alarm != null) {
      attempt(() -> alarms.transitions(alarm, now.minus(RECENT)));
    }
    if (scaling.load() != null) {
      signal(Signal.LOAD, scaling.load(), aws);
    }
    if (fleet.options().slo() != null || fleet.latency() != null) {
      AwsSignals.latencyOf(fleet).ifPresent(latency -> signal(Signal.LATENCY, latency, aws));
    }
    return result(subject);
  }

  private void describe(Scaling scaling, FleetSettings.Aws fleet, List<FleetApi.Policy> policies) {
    FleetPolicy policy = scaling.policy();
    if (policies.isEmpty()) {
      warnings.add("It has no scaling policy, so nothing will decide to add capacity");
    } else if (policy.getName() == null) {
      failures.add(
          "It has no policy %s. It has %s"
              .formatted(
                  fleet.options().policy(), policies.stream().map(FleetApi.Policy::name).toList()));
    } else {
      facts.add("policy " + policy.getName());
    }
    if (scaling.load() != null) {
      facts.add(
          "onset at %s above %s".formatted(policy.getLoadMetric(), policy.getLoadThreshold()));
    } else if (fleet.options().slo() == null) {
      warnings.add(
          "It has no scale-out alarm with a fixed threshold, so only a run's spike opens an"
              + " episode. Set load and load_threshold, or slo");
    }
  }

  private void signal(Signal signal, MetricQuery query, AwsClients aws) {
    var request = new MetricReader.Request(signal, query, now.minus(RECENT), Instant.MAX);
    new MetricReader(aws, billed -> {}).read(List.of(request), now);
    RuntimeException failure = request.failure();
    if (failure != null) {
      failures.add(PollException.describe(failure));
    } else if (request.points().isEmpty()) {
      warnings.add(
          "%s has no point in the last %s minutes. Unless the fleet is idle, check the metric's dimensions and period"
              .formatted(query.name(), RECENT.toMinutes()));
    }
  }

  private Result prometheus(FleetSettings.Prometheus fleet) {
    PrometheusApi api = new PrometheusApi(fleet.server());
    query(api, "desired", fleet.desired(), failures);
    query(api, "ready", fleet.ready(), failures);
    query(api, "max", fleet.max(), warnings);
    query(api, "load", fleet.load(), warnings);
    query(api, "latency", fleet.latency(), warnings);
    if (fleet.load() == null && fleet.options().slo() == null) {
      warnings.add("It has no load query and no slo, so only a run's spike opens an episode");
    }
    return result("fleet " + fleet.resource() + " in Prometheus at " + fleet.server());
  }

  private void query(PrometheusApi api, String key, @Nullable String query, List<String> ifEmpty) {
    if (query != null) {
      Instant end = now.truncatedTo(ChronoUnit.SECONDS);
      attempt(() -> api.range(query, end.minusSeconds(60), end, new Buckets(15)).agreedAt(end))
          .ifPresent(
              range -> {
                Map.Entry<Instant, Double> last = range.values().lastEntry();
                if (last == null) {
                  ifEmpty.add("The %s query gives no value: %s".formatted(key, query));
                } else {
                  facts.add(key + " " + last.getValue());
                }
              });
    }
  }

  private <T> Optional<T> attempt(Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (RuntimeException e) {
      failures.add(PollException.describe(e));
      return Optional.empty();
    }
  }

  private Result result(String subject) {
    return new Result(
        subject, List.copyOf(facts), List.copyOf(warnings), failures.stream().distinct().toList());
  }

  private static String or(@Nullable Integer count) {
    return Objects.toString(count, "unknown");
  }
}
