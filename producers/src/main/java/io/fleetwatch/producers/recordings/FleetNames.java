package io.fleetwatch.producers.recordings;

import static java.util.stream.Collectors.joining;

import io.fleetwatch.schemas.fleets.FleetId;
import java.util.Collection;
import java.util.List;

/** Finds the fleet that a row means when it leaves out the region or the account. */
public final class FleetNames {
  private FleetNames() {}

  /**
   * The one known fleet that agrees with all that the row says, or the row's own if none does.
   *
   * @throws BadInput naming the choices, if several do
   */
  public static FleetId resolve(FleetId named, Collection<FleetId> known) {
    List<FleetId> agreeing = known.stream().filter(id -> agree(named, id)).distinct().toList();
    List<FleetId> fullest =
        agreeing.stream()
            .filter(id -> agreeing.stream().noneMatch(other -> saysMore(other, id)))
            .toList();
    if (fullest.size() > 1) {
      throw new BadInput(
          "the resource could be %s; give its region and account"
              .formatted(
                  fullest.stream().map(FleetNames::describe).sorted().collect(joining(" or "))));
    }
    return fullest.isEmpty() ? named : fullest.get(0);
  }

  public static String describe(FleetId fleet) {
    return fleet.getResource()
        + (fleet.getRegion().isEmpty() ? "" : " in " + fleet.getRegion())
        + (fleet.getAccount().isEmpty() ? "" : " of account " + fleet.getAccount());
  }

  /** A fleet that is known without a region is not the one that a row with a region means. */
  public static boolean mayMean(FleetId named, FleetId known) {
    return agree(named, known) && (named.getRegion().isEmpty() || !known.getRegion().isEmpty());
  }

  /** An EC2 Auto Scaling group goes by its bare name too. */
  static boolean agree(FleetId one, FleetId other) {
    return bare(one).equals(bare(other))
        && agree(one.getRegion(), other.getRegion())
        && agree(one.getAccount(), other.getAccount());
  }

  private static boolean agree(String one, String other) {
    return one.isEmpty() || other.isEmpty() || one.equals(other);
  }

  private static boolean saysMore(FleetId one, FleetId other) {
    return !one.equals(other)
        && one.getResource().length() >= other.getResource().length()
        && (other.getRegion().isEmpty() || other.getRegion().equals(one.getRegion()))
        && (other.getAccount().isEmpty() || other.getAccount().equals(one.getAccount()));
  }

  /** Names can agree only if this part of them is the same. */
  static String bare(FleetId fleet) {
    int prefix = fleet.getResource().indexOf(Activities.GROUP_PREFIX);
    return prefix < 0
        ? fleet.getResource()
        : fleet.getResource().substring(prefix + Activities.GROUP_PREFIX.length());
  }
}
