package io.fleetwatch.producers.recordings;

import static java.util.Comparator.comparing;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts the rows of many files together by fleet, and finds what is wrong between them. */
final class Assembly {
  private final List<Problem> problems;
  private final List<Placed<Run>> runs = new ArrayList<>();
  private final List<Placed<Poll>> polls = new ArrayList<>();
  private final List<Placed<RequestTally>> tallies = new ArrayList<>();
  private final List<Placed<MetricPoint>> points = new ArrayList<>();
  private final List<Placed<Activity>> activities = new ArrayList<>();
  private final List<Placed<AlarmTransition>> transitions = new ArrayList<>();

  /** From each way that rows name a fleet to the fleet. */
  private final Map<FleetId, FleetId> meanings = new HashMap<>();

  Assembly(List<Problem> problems) {
    this.problems = problems;
  }

  void add(TableKind kind, Rows rows) {
    switch (kind) {
      case RUNS -> runs.addAll(rows.runs());
      case CAPACITY -> polls.addAll(rows.polls());
      case REQUESTS -> tallies.addAll(rows.tallies());
      case METRICS -> points.addAll(rows.points());
      case ALARMS -> transitions.addAll(rows.transitions());
      case ACTIVITIES -> activities.addAll(rows.activities());
    }
  }

  List<Recording> recordings() {
    resolveFleets();
    warnOfStrays();
    warnOfMissingPrices();
    warnOfSpellings(Columns.STUDY, Run::getStudy);
    warnOfSpellings(Columns.FAMILY, Run::getFamily);
    warnOfSpellings(Columns.CONFIG, Run::getConfig);
    warnOfSpellings(Columns.MIX, Run::getMix);
    var runsOf = byFleet(runs);
    var pollsOf = byFleet(polls);
    var talliesOf = byFleet(tallies);
    var pointsOf = byFleet(points);
    var activitiesOf = byFleet(activities);
    var transitionsOf = byFleet(transitions);
    List<Recording> recordings = new ArrayList<>();
    for (FleetId fleet :
        meanings.values().stream().distinct().sorted(comparing(Keys::of)).toList()) {
      List<Poll> counts = distinct(pollsOf.apply(fleet), Poll::time, comparing(Poll::time));
      recordings.add(
          new Recording(
              fleet,
              checked(runsOf.apply(fleet), counts),
              counts,
              distinct(
                  talliesOf.apply(fleet), RequestTally::getTime, comparing(RequestTally::getTime)),
              distinct(
                  pointsOf.apply(fleet),
                  PointKey::of,
                  comparing(MetricPoint::getTime)
                      .thenComparing(point -> point.getSignal().name())
                      .thenComparing(point -> String.valueOf(point.getRule()))),
              latestStates(activitiesOf.apply(fleet)),
              distinct(
                  transitionsOf.apply(fleet), same -> same, comparing(AlarmTransition::getTime))));
    }
    return recordings;
  }

  private Stream<List<? extends Placed<?>>> tables() {
    return Stream.of(runs, polls, tallies, points, activities, transitions);
  }

  /** The runs say which fleets the study is about, so other rows are matched to theirs first. */
  private void resolveFleets() {
    Map<FleetId, Place> named = new LinkedHashMap<>();
    tables()
        .flatMap(List::stream)
        .forEach(entry -> named.putIfAbsent(entry.fleet(), entry.place()));
    Map<String, List<FleetId>> namedAlike = byName(named.keySet().stream());
    Map<String, List<FleetId>> studiedAlike = byName(runs.stream().map(Placed::fleet));
    named.forEach(
        (fleet, place) -> {
          List<FleetId> alike = namedAlike.getOrDefault(FleetNames.bare(fleet), List.of());
          List<FleetId> studied = studiedAlike.getOrDefault(FleetNames.bare(fleet), List.of());
          try {
            boolean inStudy = studied.stream().anyMatch(other -> FleetNames.agree(fleet, other));
            if (studied.contains(fleet)) {
              // Throws if the other tables tell apart two fleets that the run does not.
              FleetNames.resolve(fleet, alike);
            }
            meanings.put(fleet, FleetNames.resolve(fleet, inStudy ? studied : alike));
          } catch (BadInput e) {
            problems.add(Problem.fatal(place, e.reason()));
          }
        });
  }

  private static Map<String, List<FleetId>> byName(Stream<FleetId> fleets) {
    return fleets.distinct().collect(Collectors.groupingBy(FleetNames::bare));
  }

  /** A misspelt resource would otherwise lose its rows in silence. */
  private void warnOfStrays() {
    if (runs.isEmpty()) {
      return;
    }
    Set<FleetId> studied = new HashSet<>();
    runs.forEach(run -> studied.add(meanings.get(run.fleet())));
    Set<FleetId> reported = new HashSet<>();
    for (List<? extends Placed<?>> table : List.of(polls, tallies, points)) {
      reportStrays(table, studied, reported, Problem.Severity.WARNING);
    }
    // AWS lists the activities and alarms of a whole account, so other fleets' are no surprise.
    for (List<? extends Placed<?>> table : List.of(activities, transitions)) {
      boolean anyUsed = table.stream().anyMatch(row -> studied.contains(meanings.get(row.fleet())));
      reportStrays(
          table, studied, reported, anyUsed ? Problem.Severity.NOTE : Problem.Severity.WARNING);
    }
  }

  private void reportStrays(
      List<? extends Placed<?>> table,
      Set<FleetId> studied,
      Set<FleetId> reported,
      Problem.Severity severity) {
    for (Placed<?> row : table) {
      FleetId meant = meanings.get(row.fleet());
      if (meant != null && !studied.contains(meant) && reported.add(row.fleet())) {
        String name = BadInput.quote(FleetNames.describe(row.fleet()));
        problems.add(
            new Problem(
                severity, row.place(), "no run is on " + name + ", so its rows count in no trial"));
      }
    }
  }

  private void warnOfMissingPrices() {
    Set<String> priced = new HashSet<>();
    runs.stream()
        .map(Placed::fact)
        .filter(run -> run.getPricePerHour() != null)
        .forEach(run -> priced.add(run.getStudy()));
    for (Placed<Run> entry : runs) {
      if (entry.fact().getPricePerHour() == null && priced.contains(entry.fact().getStudy())) {
        problems.add(
            Problem.warning(
                entry.place(),
                "other runs have a price_per_hour and this one has none, so its price is 1"));
      }
    }
  }

  /** A slip of the shift key would otherwise part a configuration from its worst trial unseen. */
  private void warnOfSpellings(Column column, Function<Run, String> nameOf) {
    Map<String, String> spellings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Placed<Run> entry : runs) {
      String name = nameOf.apply(entry.fact());
      String first = name == null ? null : spellings.putIfAbsent(name, name);
      if (name != null && first != null && !first.equals(name)) {
        problems.add(
            Problem.warning(
                entry.place(),
                "%s %s counts apart from %s; if they are one, spell them alike"
                    .formatted(column, BadInput.quote(name), BadInput.quote(first))));
      }
    }
  }

  private <T> Function<FleetId, List<Placed<T>>> byFleet(List<Placed<T>> entries) {
    Map<FleetId, List<Placed<T>>> groups = new HashMap<>();
    for (Placed<T> entry : entries) {
      groups.computeIfAbsent(meanings.get(entry.fleet()), fleet -> new ArrayList<>()).add(entry);
    }
    return fleet -> groups.getOrDefault(fleet, List.of());
  }

  /** Drops repeats. Rows that contradict each other all go, as their order says nothing. */
  private <T> List<T> distinct(
      List<Placed<T>> entries, Function<T, ?> identity, Comparator<T> order) {
    // In the files' order, which leaves little to sort.
    Map<Object, Placed<T>> first = new LinkedHashMap<>();
    List<Object> contested = new ArrayList<>();
    for (Placed<T> entry : entries) {
      Object key = identity.apply(entry.fact());
      Placed<T> earlier = first.putIfAbsent(key, entry);
      if (earlier != null && !earlier.fact().equals(entry.fact())) {
        contested.add(key);
        problems.add(
            Problem.error(
                entry.place(),
                "has the same time and fleet as %s, but other values; both were left out, so merge them"
                    .formatted(earlier.place())));
      }
    }
    contested.forEach(first::remove);
    return first.values().stream()
        .map(Placed::fact)
        .sorted(order.thenComparing(T::toString))
        .toList();
  }

  /** Listings taken at different times show one activity in different states. */
  private static List<Activity> latestStates(List<Placed<Activity>> entries) {
    Map<String, Activity> byId = new TreeMap<>();
    entries.stream()
        .map(Placed::fact)
        .sorted(
            Comparator.<Activity, ActivityStatus>comparing(Activity::getStatus)
                .thenComparing(Activity::toString))
        .forEach(activity -> byId.put(activity.getActivityId(), activity));
    return byId.values().stream().sorted(comparing(Activity::getTime)).toList();
  }

  private List<Run> checked(List<Placed<Run>> entries, List<Poll> counts) {
    Map<String, Placed<Run>> byId = new LinkedHashMap<>();
    List<Instant> polled = counts.stream().map(Poll::time).toList();
    Placed<Run> longest = null;
    for (Placed<Run> entry :
        entries.stream().sorted(comparing(e -> Runs.start(e.fact()))).toList()) {
      Run run = entry.fact();
      Placed<Run> namesake = byId.putIfAbsent(run.getRunId(), entry);
      if (namesake != null) {
        if (!namesake.fact().equals(run)) {
          problems.add(
              Problem.fatal(
                  entry.place(),
                  "run %s is also at %s, with other values; give each run an id of its own"
                      .formatted(run.getRunId(), namesake.place())));
        }
        continue;
      }
      if (longest != null && Runs.overlap(longest.fact(), run)) {
        problems.add(Problem.fatal(entry.place(), overlap(run, longest)));
      }
      if (longest == null || Runs.end(run).isAfter(Runs.end(longest.fact()))) {
        longest = entry;
      }
      int found = Collections.binarySearch(polled, Runs.start(run));
      int first = found < 0 ? -found - 1 : found;
      if (first == polled.size() || !Runs.covers(run, polled.get(first))) {
        problems.add(Problem.error(entry.place(), withoutCapacity(entry, counts)));
      }
    }
    return byId.values().stream().map(Placed::fact).toList();
  }

  private static String overlap(Run run, Placed<Run> other) {
    return "run %s (%s) overlaps run %s (%s) at %s; a fleet has one run at a time"
        .formatted(
            run.getRunId(),
            Runs.window(run),
            other.fact().getRunId(),
            Runs.window(other.fact()),
            other.place());
  }

  private static String withoutCapacity(Placed<Run> run, List<Poll> counts) {
    String found =
        counts.isEmpty()
            ? "no capacity row names " + BadInput.quote(FleetNames.describe(run.fleet()))
            : "its fleet's capacity rows, from %s to %s, all lie outside it"
                .formatted(counts.get(0).time(), counts.get(counts.size() - 1).time());
    return "run %s (%s) has no capacity data: %s"
        .formatted(run.fact().getRunId(), Runs.window(run.fact()), found);
  }
}
