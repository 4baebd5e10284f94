package io.fleetwatch.producers.recordings;

import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.producers.toolfiles.RequestCount;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each load tool's file to its run, and counts its requests as that run's tallies. */
final class LoadTestTallies {
  /** A tally is a second long, or longer if a run would have more than this many. */
  private static final long MOST_TALLIES = 1000;

  /** A file may spill into the run before or after its own. */
  private static final double LEAST_SHARE_COVERED = 0.9;

  private final RunIndex runs;
  private final List<Problem> problems;
  private final Lease memory;
  private final Map<RunIndex.Key, List<ToolFile>> filesByRun = new HashMap<>();

  LoadTestTallies(List<ToolFile> files, RunIndex runs, List<Problem> problems, Lease memory) {
    this.runs = runs;
    this.problems = problems;
    this.memory = memory;
    Map<Boolean, List<ToolFile>> byUse =
        files.stream()
            .collect(
                Collectors.partitioningBy(
                    file -> file.output().requests(null).findAny().isPresent()));
    byUse.getOrDefault(true, List.of()).forEach(this::assign);
    byUse.getOrDefault(false, List.of()).forEach(this::reportUnusable);
  }

  /** The recording's own tallies and those of its runs' files, in order. */
  List<RequestTally> of(Recording recording) {
    List<RequestTally> tallies = new ArrayList<>(recording.tallies());
    for (Run run : recording.runs()) {
      RunIndex.Member member = new RunIndex.Member(recording, run);
      List<ToolFile> files = filesByRun.get(member.key());
      if (files != null) {
        tallies.addAll(tallies(run, files, member.sloSeconds()));
      }
    }
    tallies.sort(Comparator.comparing(RequestTally::getTime));
    return tallies;
  }

  /** The recording's runs, each marked if its files' slow requests could not be counted. */
  List<Run> runsOf(Recording recording) {
    return recording.runs().stream()
        .map(run -> new RunIndex.Member(recording, run))
        .map(
            member ->
                filesByRun.containsKey(member.key()) && member.sloSeconds() == null
                    ? Run.newBuilder(member.run()).setFailuresOnly(true).build()
                    : member.run())
        .toList();
  }

  private void assign(ToolFile file) {
    LongSummaryStatistics times =
        file.output()
            .requests(null)
            .mapToLong(requests -> requests.began().toEpochMilli())
            .summaryStatistics();
    Instant first = Instant.ofEpochMilli(times.getMin());
    Instant last = Instant.ofEpochMilli(times.getMax());
    List<RunIndex.Member> named = runs.namedBy(file);
    List<RunIndex.Member> during =
        (named.isEmpty() ? runs.all() : named)
            .stream()
                .filter(
                    each ->
                        !Runs.start(each.run()).isAfter(last)
                            && Runs.end(each.run()).isAfter(first))
                .filter(each -> countIn(each.run(), file) > 0)
                .toList();
    List<RunIndex.Member> owners = RunIndex.mentionedBy(file, during);
    if (owners.size() != 1) {
      long all = file.output().requests(null).mapToLong(RequestCount::total).sum();
      owners =
          during.stream()
              .filter(
                  each ->
                      during.size() == 1 || countIn(each.run(), file) >= LEAST_SHARE_COVERED * all)
              .toList();
    }
    if (owners.size() == 1) {
      accept(file, owners.get(0));
    } else if (!during.isEmpty()) {
      problems.add(
          new Problem(
              loss(during),
              file.place(),
              "left out: it could belong to runs %s; start its name with its run's id"
                  .formatted(
                      during.stream()
                          .limit(8)
                          .map(each -> each.run().getRunId())
                          .collect(Collectors.joining(", ")))));
    } else if (!named.isEmpty()) {
      Run run = named.get(0).run();
      problems.add(
          new Problem(
              loss(named),
              file.place(),
              "left out: its requests, from %s to %s, lie outside run %s (%s); check that it is this run's file, and the clock and time zone"
                  .formatted(first, last, run.getRunId(), Runs.window(run))));
    } else {
      problems.add(
          Problem.warning(
              file.place(),
              "left out: no run covers its requests, from %s to %s".formatted(first, last)));
    }
    file.output()
        .assumptions()
        .forEach(cause -> problems.add(Problem.warning(file.place(), cause)));
  }

  private void accept(ToolFile file, RunIndex.Member owner) {
    String id = owner.run().getRunId();
    if (owner.hasTallyRows()) {
      problems.add(
          Problem.warning(
              file.place(),
              "left out: run %s has rows in a table of requests, and only those count"
                  .formatted(id)));
      return;
    }
    filesByRun.computeIfAbsent(owner.key(), absent -> new ArrayList<>()).add(file);
    long all = file.output().requests(null).mapToLong(RequestCount::total).sum();
    long inside = countIn(owner.run(), file);
    problems.add(
        new Problem(
            2 * inside < all ? Severity.WARNING : Severity.NOTE,
            file.place(),
            "%d%s requests count for run %s%s"
                .formatted(
                    inside,
                    inside < all ? " of its " + all : "",
                    id,
                    inside < all ? "; the rest began outside it" : "")));
    Optional<String> doubt =
        owner.sloSeconds() == null
            ? Optional.of(
                "run %s has no SLO, so only failed requests count as breaches, and cost decides nothing; give it slo_seconds, or give `runs exec` an --slo"
                    .formatted(id))
            : file.output().doubtAboutLatency();
    doubt.ifPresent(cause -> problems.add(Problem.warning(file.place(), cause)));
    warnOfEarlyEnd(file, owner.run());
    problems.addAll(file.badRows());
    if (file.failure() != null) {
      problems.add(
          Problem.error(
              file.failure().place(), "the rest was left out: " + file.failure().cause()));
    }
  }

  /** A run may outlast its load, to see the scale-in, so this can't be taken for damage. */
  private void warnOfEarlyEnd(ToolFile file, Run run) {
    if (run.getSpike() == null || run.getEnd() == null) {
      return;
    }
    Instant halfway =
        run.getSpike().plus(Duration.between(run.getSpike(), run.getEnd()).dividedBy(2));
    file.output()
        .requests(null)
        .map(RequestCount::began)
        .max(Comparator.naturalOrder())
        .filter(last -> last.isBefore(halfway))
        .ifPresent(
            last ->
                problems.add(
                    Problem.warning(
                        file.place(),
                        "its requests stop %d s before run %s ends; if the test or the file was cut short, the breach is wrong"
                            .formatted(
                                Duration.between(last, run.getEnd()).toSeconds(),
                                run.getRunId()))));
  }

  /** Tools write summaries beside their full results, and then nothing is lost. */
  private void reportUnusable(ToolFile file) {
    List<RunIndex.Member> named = runs.namedBy(file);
    List<RunIndex.Member> possible = named.isEmpty() ? runs.all() : named;
    boolean spare =
        file.format().isSummary()
            && possible.stream()
                .allMatch(each -> filesByRun.containsKey(each.key()) || each.hasTallyRows());
    Problem why =
        Stream.concat(
                Stream.ofNullable(file.failure()),
                file.badRows().stream().filter(row -> row.severity() == Severity.ERROR))
            .findFirst()
            .orElse(Problem.error(file.place(), "the load test sent no requests"));
    problems.add(
        new Problem(
            spare ? Severity.NOTE : loss(possible), why.place(), "left out: " + why.cause()));
  }

  /** A file would not have counted anyway for a run that has rows in a table of requests. */
  private static Severity loss(List<RunIndex.Member> possibleOwners) {
    return possibleOwners.stream().allMatch(RunIndex.Member::hasTallyRows)
        ? Severity.WARNING
        : Severity.ERROR;
  }

  private static long countIn(Run run, ToolFile file) {
    return file.output()
        .requests(null)
        .filter(requests -> Runs.covers(run, requests.began()))
        .mapToLong(RequestCount::total)
        .sum();
  }

  /**
   * One tally begins exactly at the spike. A tally lasts until the next, so an empty one ends each
   * stretch of requests.
   */
  private List<RequestTally> tallies(Run run, List<ToolFile> files, @Nullable Double slo) {
    Instant start = Runs.start(run);
    long seconds = run.getEnd() == null ? 0 : Duration.between(start, run.getEnd()).toSeconds();
    long width = 1000 * (1 + seconds / MOST_TALLIES);
    long anchor = run.getSpike() == null ? 0 : run.getSpike().toEpochMilli();
    SortedMap<Instant, RequestTally> byTime = new TreeMap<>();
    Function<Instant, RequestTally> empty =
        time -> {
          memory.take(Table.ROW_BYTES);
          return new RequestTally(time, 0L, 0L);
        };
    files.stream()
        .flatMap(file -> file.output().requests(slo))
        .filter(requests -> Runs.covers(run, requests.began()))
        .forEach(
            requests -> {
              long began = requests.began().toEpochMilli();
              Instant from = Instant.ofEpochMilli(began - Math.floorMod(began - anchor, width));
              RequestTally tally =
                  byTime.computeIfAbsent(from.isBefore(start) ? start : from, empty);
              tally.setTotal(tally.getTotal() + requests.total());
              tally.setBreached(tally.getBreached() + requests.breached());
              if (Runs.covers(run, from.plusMillis(width))) {
                byTime.computeIfAbsent(from.plusMillis(width), empty);
              }
            });
    return List.copyOf(byTime.values());
  }
}
