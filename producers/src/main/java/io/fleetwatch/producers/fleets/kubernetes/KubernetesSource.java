package io.fleetwatch.producers.fleets.kubernetes;

import io.fleetwatch.producers.failures.FailureReason;
import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.producers.fleets.FleetHistory;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.Poller;
import io.fleetwatch.producers.fleets.prometheus.SignalQueries;
import io.fleetwatch.schemas.fleets.FleetId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The configured HPAs and discovery rules. The client is not loaded until one of them is read. */
public record KubernetesSource(List<HpaFleet> fleets, List<HpaDiscovery> rules)
    implements FleetSource {
  /** The pace of polling, unless an entry gives its own. A change is polled at once. */
  public static final FleetOptions USUAL =
      FleetOptions.every(Duration.ofSeconds(15), Duration.ofSeconds(15), Duration.ofMinutes(1));

  @Override
  public List<FleetId> named() {
    return fleets.stream().map(HpaFleet::id).toList();
  }

  @Override
  public boolean discovers() {
    return !rules.isEmpty();
  }

  @Override
  public List<Poller> pollers(PollContext context) {
    return clusters().stream()
        .<Poller>map(
            cluster ->
                new ClusterPoller(
                    new ApiServer(cluster), fleetsIn(cluster), rulesIn(cluster), context))
        .toList();
  }

  @Override
  public List<FleetCheck.Result> check(Instant now) {
    List<FleetCheck.Result> results = new ArrayList<>();
    for (ClusterAccess cluster : clusters()) {
      try (ApiServer api = new ApiServer(cluster)) {
        KubernetesCheck check = new KubernetesCheck(api, now);
        fleetsIn(cluster).forEach(fleet -> results.add(check.fleet(fleet)));
        rulesIn(cluster).forEach(rule -> results.addAll(check.rule(rule)));
      } catch (IllegalArgumentException e) {
        results.add(
            new FleetCheck.Result(
                "Kubernetes", List.of(), List.of(), List.of(Objects.toString(e.getMessage()))));
      }
    }
    return results;
  }

  @Override
  public void history(Instant from, Instant to, Consumer<FleetHistory> each) {
    // That needs no cluster, so it is said before any trouble with one.
    fleets.forEach(
        fleet -> PollException.about(historyOf(fleet), () -> KubeStateHistory.prometheusOf(fleet)));
    Set<FleetId> seen = new HashSet<>();
    for (ClusterAccess cluster : clusters()) {
      try (ApiServer api = connect(cluster)) {
        List<HpaFleet> all = new ArrayList<>(fleetsIn(cluster));
        for (HpaDiscovery rule : rulesIn(cluster)) {
          List<HpaFleet> found = PollException.about(rule.describe(), () -> rule.find(api));
          if (found.isEmpty()) {
            throw new PollException("%s has no %s".formatted(api, rule.describe()));
          }
          all.addAll(found);
        }
        for (HpaFleet fleet : all) {
          if (seen.add(fleet.id())) {
            each.accept(PollException.about(historyOf(fleet), () -> history(api, fleet, from, to)));
          }
        }
      }
    }
  }

  private static FleetHistory history(ApiServer api, HpaFleet fleet, Instant from, Instant to) {
    SignalQueries signals = KubeStateHistory.prometheusOf(fleet);
    return new KubeStateHistory(FleetObjects.read(api, fleet), signals).between(from, to);
  }

  private static String historyOf(HpaFleet fleet) {
    return "the history of HPA " + fleet.resource();
  }

  private static ApiServer connect(ClusterAccess cluster) {
    try {
      return new ApiServer(cluster);
    } catch (IllegalArgumentException e) {
      throw new PollException(FailureReason.CREDENTIALS, Objects.toString(e.getMessage()), e);
    }
  }

  private List<ClusterAccess> clusters() {
    return Stream.concat(
            fleets.stream().map(HpaFleet::settings), rules.stream().map(HpaDiscovery::settings))
        .map(HpaSettings::access)
        .distinct()
        .toList();
  }

  private List<HpaFleet> fleetsIn(ClusterAccess cluster) {
    return fleets.stream().filter(fleet -> fleet.settings().access().equals(cluster)).toList();
  }

  private List<HpaDiscovery> rulesIn(ClusterAccess cluster) {
    return rules.stream().filter(rule -> rule.settings().access().equals(cluster)).toList();
  }
}
