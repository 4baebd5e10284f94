package io.fleetwatch.simulator.fleets;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.Severity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** How well some alert rules did on seeded days. */
public record FleetScore(List<Healthy> healthy, List<Faulty> faults) {
  /** Plays a day to the rules, and gives every alert record that they made, in order. */
  public interface Rules {
    List<Alert> alertsOn(FleetDay day);
  }

  /**
   * The healthy days of one setup.
   *
   * @param falsePages the seed of the day of each
   */
  public record Healthy(FleetSetup setup, int days, List<Long> falsePages) {}

  /**
   * The incidents of one fault.
   *
   * @param harmless days on which it caused no incident, which are not scored
   * @param missed the seeds of incidents with no page before the repair
   * @param repeated the seed of the incident of each page after its first
   * @param timesToPage from when users were first short, shortest first; zero if the page came
   *     first
   */
  public record Faulty(
      PlantedFault fault,
      int harmless,
      List<Long> missed,
      List<Long> repeated,
      List<Duration> timesToPage) {
    public int caught() {
      return timesToPage.size();
    }

    public int incidents() {
      return caught() + missed.size();
    }
  }

  /** Plays so many healthy days, and for each fault as many days as give so many incidents. */
  public static FleetScore of(Rules rules, long firstSeed, int days, int incidents) {
    return new FleetScore(
        Stream.of(FleetSetup.values()).map(s -> healthy(rules, s, firstSeed, days)).toList(),
        Stream.of(PlantedFault.values()).map(f -> faulty(rules, f, firstSeed, incidents)).toList());
  }

  /** The records that wake someone: each with which an alert becomes critical. */
  public static List<Alert> pages(List<Alert> alerts) {
    Set<String> paging = new HashSet<>();
    List<Alert> pages = new ArrayList<>();
    for (Alert alert : alerts) {
      if (alert.getState() != AlertState.FIRING || alert.getSeverity() != Severity.CRITICAL) {
        paging.remove(alert.getId());
      } else if (paging.add(alert.getId())) {
        pages.add(alert);
      }
    }
    return pages;
  }

  private static Healthy healthy(Rules rules, FleetSetup setup, long firstSeed, int days) {
    int played = 0;
    List<Long> falsePages = new ArrayList<>();
    for (long seed = firstSeed; seed < firstSeed + days; seed++) {
      if (FleetPlan.draw(seed).setup() == setup) {
        played++;
        int pages = pages(rules.alertsOn(FleetDay.healthy(seed))).size();
        falsePages.addAll(Collections.nCopies(pages, seed));
      }
    }
    return new Healthy(setup, played, falsePages);
  }

  private static Faulty faulty(Rules rules, PlantedFault fault, long firstSeed, int incidents) {
    int harmless = 0;
    List<Long> missed = new ArrayList<>();
    List<Long> repeated = new ArrayList<>();
    List<Duration> times = new ArrayList<>();
    for (long seed = firstSeed; times.size() + missed.size() < incidents; seed++) {
      FleetDay day = FleetDay.with(fault, seed).orElse(null);
      if (day == null) {
        continue;
      }
      List<Alert> alerts = rules.alertsOn(day);
      FleetDay.Harm harm = day.harm().orElse(null);
      if (harm == null) {
        harmless++;
        continue;
      }
      List<Instant> pages =
          pages(alerts).stream().map(Alert::getUpdatedAt).filter(harm.planted()::isBefore).toList();
      if (pages.isEmpty() || pages.get(0).isAfter(harm.repaired())) {
        missed.add(seed);
      } else {
        Duration time = Duration.between(harm.stranded(), pages.get(0));
        times.add(time.isNegative() ? Duration.ZERO : time);
        repeated.addAll(Collections.nCopies(pages.size() - 1, seed));
      }
    }
    return new Faulty(fault, harmless, missed, repeated, times.stream().sorted().toList());
  }
}
