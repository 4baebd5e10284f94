package io.fleetwatch.app.study;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import java.util.Comparator;
import java.util.List;

/**
 * A study's ranking and trials, whether computed from files or read back from the topics.
 *
 * @param trials in any order; they are kept in that of the ranking
 */
public record StudyResult(Ranking ranking, List<Trial> trials) {
  public StudyResult {
    List<String> order = ranking.getConfigs().stream().map(ConfigStanding::getConfig).toList();
    trials =
        trials.stream()
            .sorted(
                Comparator.<Trial>comparingInt(trial -> order.indexOf(trial.getConfig()))
                    .thenComparing(Trial::getMix)
                    .thenComparing(Trial::getStart)
                    .thenComparing(Trial::getRunId))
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
