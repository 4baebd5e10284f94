package io.fleetwatch.app.study;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.producers.recordings.Reports;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.streams.lag.Recomputation;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A study's ranking and trials, whether computed from files or read back from the topics.
 *
 * @param trials in any order; they are kept in that of the ranking
 */
public record StudyResult(Ranking ranking, List<Trial> trials) {
  public StudyResult {
    Map<String, Integer> order = new HashMap<>();
    ranking.getConfigs().forEach(standing -> order.putIfAbsent(standing.getConfig(), order.size()));
    trials =
        trials.stream()
            .sorted(
                Comparator.<Trial>comparingInt(trial -> order.getOrDefault(trial.getConfig(), -1))
                    .thenComparing(Trial::getMix)
                    .thenComparing(Trial::getStart)
                    .thenComparing(Trial::getRunId))
            .toList();
  }

  /** Every study in the recordings, by the rules that the topology applies to their import. */
  public static List<StudyResult> of(List<Recording> recordings) {
    Recomputation found =
        Recomputation.of(recordings.stream().flatMap(r -> Reports.of(r).stream()).toList());
    return found.studies().stream()
        .map(study -> new StudyResult(study.ranking(), study.trials()))
        .toList();
  }

  /** The ranking's fields, and {@code trials}. */
  public ObjectNode json() {
    ObjectNode json = RecordJson.of(ranking);
    ArrayNode all = json.putArray("trials");
    trials.forEach(trial -> all.add(RecordJson.of(trial)));
    return json;
  }
}
