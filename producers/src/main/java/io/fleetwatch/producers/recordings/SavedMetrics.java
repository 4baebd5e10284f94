package io.fleetwatch.producers.recordings;

import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.producers.toolfiles.SavedSeries;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives each series of saved metric queries to its fleet, as one of that fleet's signals. */
final class SavedMetrics {
  /**
   * A series as one fleet's signal.
   *
   * @param claim how plainly its names say so: the greater wins where two series overlap
   */
  private record Candidate(
      ToolFile file, String title, Signal signal, int claim, List<MetricPoint> points) {
    Instant from() {
      return points.get(0).getTime();
    }

    Instant to() {
      return points.get(points.size() - 1).getTime();
    }

    /** Two queries of one metric may overlap, and then agree where they do. */
    boolean contradicts(Candidate other) {
      if (signal != other.signal || from().isAfter(other.to()) || to().isBefore(other.from())) {
        return false;
      }
      return !during(other).equals(other.during(this));
    }

    private List<MetricPoint> during(Candidate other) {
      return points.stream().filter(point -> other.covers(point.getTime())).toList();
    }

    boolean covers(Instant time) {
      return !time.isBefore(from()) && !time.isAfter(to());
    }
  }

  private record Span(FleetId fleet, Instant from, Instant to) {}

  /** Stating a signal outweighs any number of labels that match the fleet. */
  private static final int STATED = 1000;

  private final RunIndex runs;
  private final List<Problem> problems;
  private final List<Span> fleets;

  /** Beside a table of metrics, a query that is left out is likely the table's source. */
  private final Severity loss;

  private final Map<FleetId, List<Candidate>> byFleet = new HashMap<>();

  SavedMetrics(
      List<ToolFile> files, List<Recording> recordings, RunIndex runs, List<Problem> problems) {
    this.runs = runs;
    this.problems = problems;
    this.loss =
        recordings.stream().allMatch(r -> r.points().isEmpty()) ? Severity.ERROR : Severity.WARNING;
    // AWS lists the activities of a whole account, and those fleets are not the query's.
    this.fleets =
        recordings.stream()
            .filter(recording -> !recording.runs().isEmpty() || !recording.polls().isEmpty())
            .map(recording -> new Span(recording.fleet(), recording.start(), recording.end()))
            .toList();
    for (ToolFile file : files) {
      file.output().series().forEach(series -> assign(file, series));
      file.output()
          .assumptions()
          .forEach(cause -> problems.add(Problem.warning(file.place(), cause)));
      Stream.ofNullable(file.failure())
          .forEach(why -> problems.add(new Problem(loss, why.place(), why.cause())));
    }
  }

  /** The recording's own points and those of its series, in order. */
  List<MetricPoint> of(Recording recording) {
    List<Candidate> candidates = byFleet.getOrDefault(recording.fleet(), List.of());
    if (candidates.isEmpty()) {
      return recording.points();
    }
    return Stream.concat(
            recording.points().stream(),
            candidates.stream()
                .filter(candidate -> prevails(candidate, candidates, recording))
                .flatMap(candidate -> candidate.points().stream()))
        .distinct()
        .sorted(
            Comparator.comparing(MetricPoint::getTime)
                .thenComparing(point -> point.getSignal().name()))
        .toList();
  }

  private void assign(ToolFile file, SavedSeries series) {
    String fileName = runs.restOfName(file);
    String title = title(series);
    Optional<Signal> stated = series.statedSignal(fileName);
    Signal signal = stated.or(() -> series.likelySignal(fileName)).orElse(null);
    if (signal == null) {
      problems.add(
          Problem.warning(
              file.place(),
              "left out: %s counts replicas; put counts in a table of capacity".formatted(title)));
      return;
    }
    List<MetricPoint> points = series.points(signal, file.output()::assume);
    List<FleetId> owners = owners(file, series, points);
    if (owners.size() == 1) {
      int claim = (stated.isPresent() ? STATED : 0) + likeness(owners.get(0), file, series);
      byFleet
          .computeIfAbsent(owners.get(0), absent -> new ArrayList<>())
          .add(new Candidate(file, title, signal, claim, points));
    } else if (owners.isEmpty()) {
      problems.add(
          Problem.warning(
              file.place(),
              "left out: no run or capacity row lies in the times of %s, from %s to %s"
                  .formatted(title, series.values().firstKey(), series.values().lastKey())));
    } else {
      problems.add(
          new Problem(
              loss,
              file.place(),
              "left out: %s could belong to %s; put the fleet's name, or a run's id, first in the file's name"
                  .formatted(
                      title,
                      owners.stream()
                          .limit(8)
                          .map(FleetNames::describe)
                          .collect(Collectors.joining(" or ")))));
    }
  }

  /** The fleet of the run that the file is named after, or else those that match its names best. */
  private List<FleetId> owners(ToolFile file, SavedSeries series, List<MetricPoint> points) {
    List<FleetId> possible =
        runs.namedBy(file).stream().map(each -> each.recording().fleet()).toList();
    if (possible.isEmpty()) {
      MetricPoint last = points.get(points.size() - 1);
      Instant from = points.get(0).getTime();
      Instant to = last.getTime().plusSeconds(last.getPeriodSeconds());
      possible =
          fleets.stream()
              .filter(span -> !span.to().isBefore(from) && span.from().isBefore(to))
              .map(Span::fleet)
              .toList();
    }
    int best = possible.stream().mapToInt(fleet -> likeness(fleet, file, series)).max().orElse(0);
    return possible.stream().filter(fleet -> likeness(fleet, file, series) == best).toList();
  }

  /**
   * How many parts of the resource id, as in llm/chat, are among the labels or in the file's name.
   */
  private static int likeness(FleetId fleet, ToolFile file, SavedSeries series) {
    Set<String> labels =
        series.labels().stream()
            .flatMap(label -> Arrays.stream(label.split("/", -1)))
            .collect(Collectors.toSet());
    return (int)
        Arrays.stream(fleet.getResource().split("/", -1))
            .filter(part -> labels.contains(part) || RunIndex.mentions(file.name(), part))
            .count();
  }

  private boolean prevails(Candidate one, List<Candidate> all, Recording recording) {
    Place place = one.file().place();
    String role =
        "the %s of %s"
            .formatted(Records.word(one.signal()), FleetNames.describe(recording.fleet()));
    if (recording.points().stream()
        .anyMatch(point -> point.getSignal() == one.signal() && one.covers(point.getTime()))) {
      problems.add(
          Problem.warning(
              place,
              "left out: %s, since a table of metrics gives %s".formatted(one.title(), role)));
      return false;
    }
    Candidate rival =
        all.stream()
            .filter(other -> other.claim() > one.claim() && other.contradicts(one))
            .findFirst()
            .or(
                () ->
                    all.stream()
                        .filter(other -> other.claim() == one.claim() && other.contradicts(one))
                        .findFirst())
            .orElse(null);
    if (rival == null) {
      problems.add(Problem.note(place, "%s is read as %s".formatted(one.title(), role)));
    } else if (rival.claim() > one.claim()) {
      problems.add(
          Problem.note(
              place,
              "left out: %s, since %s in %s is %s"
                  .formatted(one.title(), rival.title(), rival.file().name(), role)));
    } else {
      problems.add(
          Problem.error(
              place,
              "left out: %s could be %s, and so could %s in %s; query one series, or put load, latency or demand in its Id or its file's name"
                  .formatted(one.title(), role, rival.title(), rival.file().name())));
    }
    return rival == null;
  }

  private static String title(SavedSeries series) {
    String names =
        Stream.concat(
                Stream.of(series.id(), series.name()),
                series.labels().stream().filter(label -> !series.name().contains(label)))
            .filter(name -> !name.isEmpty())
            .collect(Collectors.joining(" "));
    return names.isEmpty() ? "the series" : "series " + BadInput.quote(names);
  }
}
