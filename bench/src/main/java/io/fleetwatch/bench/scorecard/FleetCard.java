package io.fleetwatch.bench.scorecard;

import static io.fleetwatch.bench.scorecard.Scorecard.line;
import static io.fleetwatch.bench.scorecard.Scorecard.word;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.simulator.fleets.FleetDay;
import io.fleetwatch.simulator.fleets.FleetScore;
import io.fleetwatch.simulator.fleets.FleetScore.Faulty;
import io.fleetwatch.simulator.fleets.FleetScore.Healthy;
import io.fleetwatch.streams.lag.LagPlayback;
import io.fleetwatch.streams.lag.state.LagSettings;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import picocli.CommandLine.Option;

/** How the fleet alerts did, with their default settings. A figure with no sample is left out. */
record FleetCard(FleetScore score) implements Card {
  private static final double MOST_FALSE_PAGES_PER_1000_DAYS = 1;
  private static final double LEAST_CAUGHT = 0.99;
  private static final double MOST_PAGES_PER_INCIDENT = 1.1;
  private static final int MOST_SEEDS_SHOWN = 8;

  static final class Size {
    @Option(names = "--fleet-days", description = "Healthy fleet-days to play.")
    int days = 2000;

    @Option(names = "--fleet-incidents", description = "Incidents to play of each fleet fault.")
    int incidents = 200;
  }

  static FleetCard play(long seed, Size size) {
    return new FleetCard(FleetScore.of(FleetCard::alertsOn, seed, size.days, size.incidents));
  }

  @Override
  public boolean meetsTargets() {
    return falsePages() <= MOST_FALSE_PAGES_PER_1000_DAYS * days() / 1000
        && faults().stream().allMatch(FleetCard::meetsTargets);
  }

  @Override
  public String text() {
    StringBuilder text = new StringBuilder("Fleets\n\n");
    String row = "%-24s %6s %12s  %s";
    text.append(line(row, "healthy", "days", "false pages", "seeds"));
    for (Healthy setup : score.healthy()) {
      List<Long> pages = setup.falsePages();
      text.append(line(row, word(setup.setup()), setup.days(), pages.size(), some("", pages)));
    }
    if (days() > 0) {
      text.append(line("False pages per 1,000 fleet-days: %.1f", 1000.0 * falsePages() / days()));
    }
    text.append(
        line(
            "%n%-24s %9s %7s %10s %14s %7s  %s",
            "fault", "incidents", "caught", "pages each", "median to page", "p95", "seeds"));
    for (Faulty fault : faults()) {
      text.append(faultLine(fault));
    }
    return text.append(
            line(
                "%nTargets (at most %.0f false page per 1,000 days; for each fault, %.0f%% caught and at most %.1f pages each): %s",
                MOST_FALSE_PAGES_PER_1000_DAYS,
                100 * LEAST_CAUGHT,
                MOST_PAGES_PER_INCIDENT,
                meetsTargets() ? "met" : "MISSED"))
        .toString();
  }

  @Override
  public JsonNode json() {
    ObjectNode root = JsonNodeFactory.instance.objectNode().put("met", meetsTargets());
    root.put("healthy_days", days()).put("false_pages", falsePages());
    if (days() > 0) {
      root.put("false_pages_per_1000_days", 1000.0 * falsePages() / days());
    }
    ObjectNode setups = root.putObject("healthy");
    for (Healthy setup : score.healthy()) {
      ObjectNode node = setups.putObject(word(setup.setup())).put("days", setup.days());
      setup.falsePages().forEach(node.putArray("false_page_seeds")::add);
    }
    ObjectNode faults = root.putObject("faults");
    for (Faulty fault : faults()) {
      ObjectNode node = faults.putObject(word(fault.fault()));
      node.put("incidents", fault.incidents()).put("harmless_days", fault.harmless());
      node.put("caught_share", caught(fault));
      if (fault.caught() > 0) {
        node.put("pages_per_incident", pagesEach(fault))
            .put("median_seconds_to_page", secondsToPage(fault, 0.5))
            .put("p95_seconds_to_page", secondsToPage(fault, 0.95));
      }
      fault.missed().forEach(node.putArray("missed_seeds")::add);
      fault.repeated().forEach(node.putArray("repeated_page_seeds")::add);
    }
    return root;
  }

  private static List<Alert> alertsOn(FleetDay day) {
    LagPlayback playback = new LagPlayback(LagSettings.DEFAULTS);
    day.play(playback::deliver, playback::advanceTo);
    return playback.alerts();
  }

  private int days() {
    return score.healthy().stream().mapToInt(Healthy::days).sum();
  }

  private int falsePages() {
    return score.healthy().stream().mapToInt(setup -> setup.falsePages().size()).sum();
  }

  private List<Faulty> faults() {
    return score.faults().stream().filter(fault -> fault.incidents() > 0).toList();
  }

  private static boolean meetsTargets(Faulty fault) {
    return caught(fault) >= LEAST_CAUGHT && pagesEach(fault) <= MOST_PAGES_PER_INCIDENT;
  }

  private static double caught(Faulty fault) {
    return (double) fault.caught() / fault.incidents();
  }

  /** Of the incidents that were caught, so that a miss can't make up for a repeat. */
  private static double pagesEach(Faulty fault) {
    return (double) (fault.caught() + fault.repeated().size()) / fault.caught();
  }

  private static long secondsToPage(Faulty fault, double quantile) {
    return fault.timesToPage().get((int) Math.ceil(quantile * fault.caught()) - 1).toSeconds();
  }

  private static String faultLine(Faulty fault) {
    boolean any = fault.caught() > 0;
    return line(
        "%-24s %9d %6.1f%% %10s %14s %7s  %s",
        word(fault.fault()),
        fault.incidents(),
        100 * caught(fault),
        any ? String.format(Locale.ROOT, "%.2f", pagesEach(fault)) : "",
        any ? secondsToPage(fault, 0.5) + " s" : "",
        any ? secondsToPage(fault, 0.95) + " s" : "",
        some("missed ", fault.missed()) + some("repeated ", fault.repeated()));
  }

  private static String some(String label, List<Long> seeds) {
    return seeds.isEmpty()
        ? ""
        : seeds.stream()
            .distinct()
            .limit(MOST_SEEDS_SHOWN)
            .map(String::valueOf)
            .collect(Collectors.joining(",", label, " "));
  }
}
