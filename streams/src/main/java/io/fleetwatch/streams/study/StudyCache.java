package io.fleetwatch.streams.study;

import io.fleetwatch.schemas.lag.Ranking;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The large studies that changed last, so that their next change need not read the whole store. */
final class StudyCache {
  /** A smaller study is as quick to read again as to rank. */
  private static final int LEAST_TRIALS = 16;

  /** Besides those of the study that changed last, which is kept whatever its size. */
  private static final int MOST_TRIALS = 5000;

  /**
   * A study that agrees with the store.
   *
   * @param published its ranking as it is on the topic
   */
  record Ranked(IncrementalStudy study, Ranking published) {}

  private final Map<String, Ranked> oldestFirst = new LinkedHashMap<>();
  private int trials;

  /** Takes a study out, so that a change that fails halfway leaves nothing here. */
  @Nullable Ranked take(String key) {
    Ranked ranked = oldestFirst.remove(key);
    trials -= ranked == null ? 0 : ranked.study().size();
    return ranked;
  }

  void put(String key, Ranked ranked) {
    if (ranked.study().size() >= LEAST_TRIALS) {
      while (trials > MOST_TRIALS) {
        take(oldestFirst.keySet().iterator().next());
      }
      oldestFirst.put(key, ranked);
      trials += ranked.study().size();
    }
  }
}
