package io.fleetwatch.streams.study;

import io.fleetwatch.schemas.BinaryCodec;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.StudyWarning;
import java.util.ArrayList;
import java.util.List;

/** Cuts a ranking down to its best configurations, until it fits in a Kafka record. */
final class RankingAbridger {
  private static final int MOST_STANDINGS = 100;

  /** Half of Kafka's usual limit. One configuration and every warning, at their longest, fit. */
  private static final int MOST_BYTES = 512 * 1024;

  private static final BinaryCodec<Ranking> CODEC = new BinaryCodec<>(Ranking.class);

  private RankingAbridger() {}

  static Ranking abridged(IncrementalStudy study) {
    Ranking ranking = study.ranking(MOST_STANDINGS);
    int listed = ranking.getConfigs().size();
    Ranking best = best(ranking, listed, study.configs());
    while (listed > 1 && CODEC.encode(new byte[0], best).length > MOST_BYTES) {
      listed /= 2;
      best = best(ranking, listed, study.configs());
    }
    return best;
  }

  private static Ranking best(Ranking ranking, int listed, int configs) {
    if (configs <= listed) {
      return ranking;
    }
    List<StudyWarning> warnings = new ArrayList<>(ranking.getWarnings());
    warnings.add(
        new StudyWarning(
            "truncated",
            "Only the best %s of %s configurations are listed. Run `study` on an export for all."
                .formatted(listed, configs)));
    return Ranking.newBuilder(ranking)
        .setConfigs(ranking.getConfigs().stream().limit(listed).toList())
        .setFamilies(ranking.getFamilies().stream().limit(listed).toList())
        .setWarnings(warnings)
        .build();
  }
}
