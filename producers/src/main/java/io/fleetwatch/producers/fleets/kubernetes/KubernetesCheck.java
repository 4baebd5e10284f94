package io.fleetwatch.producers.fleets.kubernetes;

import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.prometheus.SignalQueries;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Signal;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes each call that polling would, for {@code doctor}. */
record KubernetesCheck(ApiServer api, Instant now) {
  /** Each fleet that a rule finds is checked as a named one is, up to this many. */
  private static final int MOST_FOUND = 20;

  List<FleetCheck.Result> rule(HpaDiscovery rule) {
    FleetCheck check = new FleetCheck();
    Optional<List<HpaFleet>> found = check.attempt(() -> rule.find(api));
    found.ifPresent(
        fleets -> {
          if (fleets.isEmpty()) {
            check.warn("It finds no HPA. Check the namespace and the HPAs' own labels");
          } else if (fleets.size() > ClusterPoller.MOST_FLEETS) {
            check.fail(
                "It finds %d HPAs, and discovery stops at %d. Narrow the rule"
                    .formatted(fleets.size(), ClusterPoller.MOST_FLEETS));
          } else {
            check.fact("finds " + fleets.size());
          }
        });
    return Stream.concat(
            Stream.of(check.result("discovery of " + rule.describe() + " in " + api)),
            found.orElse(List.of()).stream().limit(MOST_FOUND).map(this::fleet))
        .toList();
  }

  FleetCheck.Result fleet(HpaFleet fleet) {
    FleetCheck check = new FleetCheck();
    check
        .attempt(() -> FleetObjects.read(api, fleet))
        .ifPresent(
            read -> {
              describe(read, check);
              tryFurtherCalls(read, check);
            });
    SignalQueries signals = fleet.settings().prometheus();
    if (signals != null) {
      signals.check(check, now);
    }
    return check.result("fleet " + fleet.resource() + " in " + api);
  }

  private static void describe(FleetObjects read, FleetCheck check) {
    ScaleTarget target = read.target();
    FleetPolicy policy = read.policy();
    check.fact(
        "%s has %s of %d ready"
            .formatted(
                target.describe(), Objects.toString(target.ready(), "unknown"), target.desired()));
    if (policy.getMaxCapacity() != null) {
      check.fact("maximum " + policy.getMaxCapacity());
    }
    List<HpaMetric> metrics = read.metrics();
    for (int i = 0; i < metrics.size(); i++) {
      HpaMetric metric = metrics.get(i);
      Double threshold =
          i == 0
              ? policy.getLoadThreshold()
              : Double.valueOf(policy.getFurtherRules().get(i - 1).getThreshold());
      BigDecimal value = metric.value();
      check.fact(
          "%s %s, high above %s"
              .formatted(
                  metric.name(), value == null ? "not read" : value.doubleValue(), threshold));
    }
    read.hold().ifPresent(hold -> check.warn("It can't add capacity now. " + hold.words()));
    if (target.ready() == null) {
      check.warn("Its target gives no readyReplicas and no selector, so no shortfall is seen");
    }
    SignalQueries signals = read.fleet().settings().prometheus();
    if (Objects.equals(policy.getMinCapacity(), 0)
        && (signals == null || signals.of(Signal.DEMAND) == null)) {
      check.warn("It may scale to zero, where only prometheus.demand shows a missed wake-up");
    }
  }

  private void tryFurtherCalls(FleetObjects read, FleetCheck check) {
    for (ApiResource.InNamespace collection : read.watched().keySet()) {
      check.attempt(() -> api.watch(collection, change -> {}, end -> {})).ifPresent(Runnable::run);
    }
    try {
      String shortfall = Pods.shortfall(api, read.target());
      if (read.target().isShort() && !shortfall.isEmpty()) {
        check.warn(shortfall);
      }
    } catch (PollException e) {
      check.warn("Alerts can't say why pods are not ready. " + PollException.describe(e));
    }
    try {
      Hpa hpa = read.hpa();
      ControllerLease.read(api, now)
          .ifPresentOrElse(
              lease -> {
                if (hpa != null && lease.abandons(hpa)) {
                  check.warn(lease.hold().words());
                }
              },
              () -> check.fact("no controller lease, so a dead HPA controller goes unseen"));
    } catch (PollException e) {
      check.warn("A dead HPA controller would go unseen. " + PollException.describe(e));
    }
  }
}
