package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.failures.FailureReason;
import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.producers.fleets.FleetHistory;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.Poller;
import io.fleetwatch.schemas.fleets.FleetId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The configured fleets and discovery rules on AWS.
 *
 * @param callsPerSecond the most calls to each action that describes or lists, for a region and
 *     role
 */
public record AwsSource(List<AwsFleetSettings> fleets, List<AwsDiscovery> rules, int callsPerSecond)
    implements FleetSource {
  /** The pace of polling, unless an entry gives its own. */
  public static final FleetOptions USUAL =
      FleetOptions.every(Duration.ofSeconds(10), Duration.ofMinutes(1), Duration.ofMinutes(10));

  /** About half of the 9 a second that DescribeAlarms allows a whole account. */
  public static final int USUAL_CALLS_PER_SECOND = 5;

  /** As good as no pace at all, for a stand-in. */
  public static final int MOST_CALLS_PER_SECOND = 10_000;

  /** Leaves out those whose region is left to the SDK's environment. */
  @Override
  public List<FleetId> named() {
    return fleets.stream()
        .flatMap(fleet -> Stream.ofNullable(fleet.access().region()).map(fleet::idIn))
        .toList();
  }

  @Override
  public boolean discovers() {
    return !rules.isEmpty();
  }

  @Override
  public List<Poller> pollers(PollContext context) {
    Map<AwsAccess, RegionPoller> regions = new LinkedHashMap<>();
    Function<AwsAccess, RegionPoller> open =
        access ->
            new RegionPoller(AwsClients.paced(access, callsPerSecond), access.account(), context);
    fleets.forEach(fleet -> regions.computeIfAbsent(fleet.access(), open).watch(fleet));
    for (int i = 0; i < rules.size(); i++) {
      regions.computeIfAbsent(rules.get(i).access(), open).discover(rules.get(i), i);
    }
    return List.copyOf(regions.values());
  }

  @Override
  public List<FleetCheck.Result> check(Instant now) {
    List<FleetCheck.Result> results = new ArrayList<>();
    for (AwsFleetSettings fleet : fleets) {
      results.addAll(checked(fleet.access(), aws -> List.of(new AwsCheck(aws, now).fleet(fleet))));
    }
    for (AwsDiscovery rule : rules) {
      results.addAll(checked(rule.access(), aws -> new AwsCheck(aws, now).discovery(rule)));
    }
    return results;
  }

  @Override
  public void history(Instant from, Instant to, Consumer<FleetHistory> each) {
    Map<AwsAccess, AwsClients> clients = new HashMap<>();
    Function<AwsAccess, AwsClients> aws =
        access -> clients.computeIfAbsent(access, a -> AwsClients.paced(a, callsPerSecond));
    try {
      List<AwsFleetSettings> all = new ArrayList<>(fleets);
      for (AwsDiscovery rule : rules) {
        all.addAll(
            PollException.about(
                "the fleets named %s on AWS in %s".formatted(rule.name(), rule.access()),
                () -> found(rule, aws.apply(rule.access()))));
      }
      if (all.isEmpty()) {
        throw new PollException(
            "Discovery finds no fleet on AWS. Check its region, name and tags, and that scaling is set up");
      }
      Set<FleetId> seen = new HashSet<>();
      for (AwsFleetSettings fleet : all) {
        String subject =
            "the history of %s on AWS in %s".formatted(fleet.resource().id(), fleet.access());
        AwsClients region = PollException.about(subject, () -> aws.apply(fleet.access()));
        if (seen.add(fleet.idIn(region.region()))) {
          each.accept(
              PollException.about(subject, () -> new AwsHistory(fleet, region, from, to).read()));
        }
      }
    } finally {
      clients.values().forEach(AwsClients::close);
    }
  }

  /** A fleet that may match and can't be read would be missing from the history unseen. */
  private static List<AwsFleetSettings> found(AwsDiscovery rule, AwsClients aws) {
    List<AwsFleetSettings> found = new ArrayList<>();
    for (AwsResource.Kind kind : new TreeSet<>(rule.kinds())) {
      Finder finder = new Finder(rule, kind, aws);
      Finder.Found search = finder.find();
      search
          .denied()
          .forEach(
              (resource, refusal) -> {
                throw new PollException(
                    FailureReason.DENIED,
                    "The tags of %s may not be read. Narrow the rule's name, or grant it. %s"
                        .formatted(resource.id(), refusal.getMessage()),
                    refusal);
              });
      search.fleets().forEach(resource -> found.add(finder.settingsOf(resource)));
    }
    if (found.size() > RegionPoller.MOST_FLEETS) {
      throw new PollException(
          "Discovery stops at %d fleets, and the rule finds %d. Narrow it"
              .formatted(RegionPoller.MOST_FLEETS, found.size()));
    }
    return found;
  }

  private List<FleetCheck.Result> checked(
      AwsAccess access, Function<AwsClients, List<FleetCheck.Result>> check) {
    try (AwsClients aws = AwsClients.paced(access, callsPerSecond)) {
      return check.apply(aws);
    } catch (IllegalArgumentException noRegion) {
      return List.of(
          new FleetCheck.Result(
              "AWS", List.of(), List.of(), List.of(String.valueOf(noRegion.getMessage()))));
    }
  }
}
