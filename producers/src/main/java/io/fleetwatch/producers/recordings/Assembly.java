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
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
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
    return meanings.values().stream()
        .distinct()
        .sorted(comparing(Keys::of))
        .map(this::recording)
        .toList();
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
    List<FleetId> studied = runs.stream().map(Placed::fleet).distinct().toList();
    named.forEach(
        (fleet, place) -> {
          try {
            boolean inStudy = studied.stream().anyMatch(other -> FleetNames.agree(fleet, other));
            if (studied.contains(fleet)) {
              // Throws if the other tables tell apart two fleets that the run does not.
              FleetNames.resolve(fleet, named.keySet());
            }
            meanings.put(fleet, FleetNames.resolve(fleet, inStudy ? studied : named.keySet()));
          } catch (BadInput e) {
            problems.add(Problem.fatal(place, e.reason()));
          }
        });
  }

  /** A misspelt resource would otherwise lose its rows in silence. */
  private void warnOfStrays() {
    List<FleetId> studied = runs.stream().map(run -> meanings.get(run.fleet())).distinct().toList();
    // AWS lists the activities of a whole account, so other fleets' are no surprise.
    boolean anyActivity =
        activities.stream().anyMatch(a -> studied.contains(meanings.get(a.fleet())));
    Map<FleetId, Place> strays = new LinkedHashMap<>();
    Stream.<List<? extends Placed<?>>>of(
            polls, tallies, points, anyActivity ? List.of() : activities)
        .flatMap(List::stream)
        .filter(e -> meanings.containsKey(e.fleet()) && !studied.contains(meanings.get(e.fleet())))
        .forEach(entry -> strays.putIfAbsent(entry.fleet(), entry.place()));
    if (!runs.isEmpty()) {
      strays.forEach(
          (fleet, place) ->
              problems.add(
                  Problem.warning(
                      place,
                      "no run is on %s, so its rows count in no trial"
                          .formatted(BadInput.quote(FleetNames.describe(fleet))))));
    }
  }

  private void warnOfMissingPrices() {
    for (Placed<Run> entry : runs) {
      Run run = entry.fact();
      if (run.getPricePerHour() == null
          && runs.stream()
              .map(Placed::fact)
              .anyMatch(
                  other ->
                      other.getPricePerHour() != null
                          && Objects.equals(other.getStudy(), run.getStudy()))) {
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

  private Recording recording(FleetId fleet) {
    List<Poll> counts = distinct(of(fleet, polls), Poll::time, comparing(Poll::time));
    return new Recording(
        fleet,
        checked(of(fleet, runs), counts),
        counts,
        distinct(of(fleet, tallies), RequestTally::getTime, comparing(RequestTally::getTime)),
        distinct(
            of(fleet, points),
            point -> List.of(point.getTime(), point.getSignal()),
            comparing(MetricPoint::getTime)),
        latestStates(of(fleet, activities)),
        distinct(of(fleet, transitions), same -> same, comparing(AlarmTransition::getTime)));
  }

  private <T> List<Placed<T>> of(FleetId fleet, List<Placed<T>> entries) {
    return entries.stream().filter(entry -> fleet.equals(meanings.get(entry.fleet()))).toList();
  }

  /** Drops repeats. Rows that contradict each other all go, as their order says nothing. */
  private <T> List<T> distinct(
      List<Placed<T>> entries, Function<T, ?> identity, Comparator<T> order) {
    Map<Object, Placed<T>> first = new HashMap<>();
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
      if (counts.stream().noneMatch(poll -> Runs.covers(run, poll.time()))) {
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
