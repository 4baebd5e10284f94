package io.fleetwatch.app.study;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.CommittedRecord;
import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.app.runs.RunBook;
import io.fleetwatch.app.runs.RunBook.Listed;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.Run;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * One study's events, read back from the input topics.
 *
 * @param unfinished its runs that have not ended, which are left out
 */
public record StudyExport(
    String namespace, String study, List<Recording> recordings, List<Run> unfinished) {
  private static final String UNNAMED = "default";

  private record Name(String namespace, String study) {
    static Name of(Listed listed) {
      return new Name(
          listed.fleet().getNamespace(),
          Objects.requireNonNullElse(listed.run().getStudy(), UNNAMED));
    }
  }

  /** The study and the namespace may be left out if that leaves one choice. */
  public static StudyExport read(
      Cluster cluster, @Nullable String namespace, @Nullable String study) {
    RunBook book = new RunBook(Integer.MAX_VALUE);
    try (Follower follower = new Follower(cluster, "export")) {
      follower
          .on(
              Topics.RUNS,
              entry -> {
                if (entry.value() != null) {
                  book.add(entry.value());
                }
              })
          .readToEnd();
    }
    Name name = choose(book.all().stream().map(Name::of).distinct().toList(), namespace, study);
    List<Listed> runs = book.all().stream().filter(listed -> Name.of(listed).equals(name)).toList();

    Map<String, Excerpt> fleets = new TreeMap<>();
    runs.stream()
        .filter(listed -> hasEnded(listed.run()))
        .collect(groupingBy(Listed::fleet))
        .forEach(
            (fleet, own) ->
                fleets.put(
                    Keys.of(fleet),
                    new Excerpt(fleet, own.stream().map(listed -> named(listed.run())).toList())));
    try (Follower follower = new Follower(cluster, "export")) {
      follower
          .on(Topics.CAPACITY, into(fleets, (excerpt, report) -> excerpt.add(report)))
          .on(Topics.REQUESTS, into(fleets, (excerpt, report) -> excerpt.add(report)))
          .on(Topics.METRICS, into(fleets, (excerpt, report) -> excerpt.add(report)))
          .on(Topics.ACTIVITIES, into(fleets, (excerpt, report) -> excerpt.add(report)))
          .readToEnd();
    }
    return new StudyExport(
        name.namespace(),
        name.study(),
        fleets.values().stream().map(Excerpt::recording).toList(),
        runs.stream().map(Listed::run).filter(run -> !hasEnded(run)).toList());
  }

  private static Name choose(List<Name> all, @Nullable String namespace, @Nullable String study) {
    List<Name> fitting =
        all.stream()
            .filter(name -> namespace == null || namespace.equals(name.namespace()))
            .filter(name -> study == null || study.equals(name.study()))
            .toList();
    if (fitting.size() == 1) {
      return fitting.get(0);
    }
    if (all.isEmpty()) {
      throw new UserError(
          "The topics hold no runs. Mark some with `fleetwatch runs`; they are kept for 45 days by default.");
    }
    throw new UserError(
        (fitting.isEmpty() ? "There is no such study." : "Say which study you mean.")
            + " Choose from:"
            + (fitting.isEmpty() ? all : fitting)
                .stream()
                    .map(
                        name ->
                            "\n  --study %s --namespace %s"
                                .formatted(name.study(), name.namespace()))
                    .sorted()
                    .collect(joining()));
  }

  private static <T extends SpecificRecord> Consumer<CommittedRecord<T>> into(
      Map<String, Excerpt> fleets, BiConsumer<Excerpt, T> add) {
    return entry -> {
      Excerpt excerpt = fleets.get(entry.key());
      if (excerpt != null && entry.value() != null) {
        add.accept(excerpt, entry.value());
      }
    };
  }

  /** A file must name what a live run may leave out, so it gets the names that its trial has. */
  private static Run named(Run run) {
    return Run.newBuilder(run)
        .setConfig(Objects.requireNonNullElse(run.getConfig(), run.getRunId()))
        .setMix(Objects.requireNonNullElse(run.getMix(), UNNAMED))
        .build();
  }

  private static boolean hasEnded(Run run) {
    return run.getStart() != null && run.getEnd() != null;
  }
}
