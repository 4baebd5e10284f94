package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.Poller;
import io.fleetwatch.schemas.fleets.FleetId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The configured fleets and discovery rules on AWS. */
public record AwsSource(List<AwsFleetSettings> fleets, List<AwsDiscovery> rules)
    implements FleetSource {
  /** The pace of polling, unless an entry gives its own. */
  public static final FleetOptions USUAL =
      FleetOptions.every(Duration.ofSeconds(10), Duration.ofMinutes(1), Duration.ofMinutes(10));

  /** Leaves out those whose region is left to the SDK's environment. */
  @Override
  public List<FleetId> named() {
    return fleets.stream()
        .flatMap(fleet -> Stream.ofNullable(fleet.access().region()).map(fleet::idIn))
        .toList();
  }

  @Override
  public List<Poller> pollers(PollContext context) {
    Map<AwsAccess, RegionPoller> regions = new LinkedHashMap<>();
    Function<AwsAccess, RegionPoller> open =
        access -> new RegionPoller(new AwsClients(access), access.account(), context);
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

  private static List<FleetCheck.Result> checked(
      AwsAccess access, Function<AwsClients, List<FleetCheck.Result>> check) {
    try (AwsClients aws = new AwsClients(access)) {
      return check.apply(aws);
    } catch (IllegalArgumentException noRegion) {
      return List.of(
          new FleetCheck.Result(
              "AWS", List.of(), List.of(), List.of(String.valueOf(noRegion.getMessage()))));
    }
  }
}
