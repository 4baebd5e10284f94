package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.LagSpread;
import io.fleetwatch.schemas.lag.LagWindow;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sums up episodes by fleet, policy, run and the window that holds their onset. */
public final class LagWindows {
  private LagWindows() {}

  /** The windows of one size, from episodes in order of onset. */
  public static List<LagWindow> of(Collection<Episode> episodes, Duration size) {
    Map<String, List<Episode>> groups = new LinkedHashMap<>();
    for (Episode e : episodes) {
      String key =
          Keys.join(Keys.of(e.getFleet()), e.getPolicy(), e.getRunId(), start(e.getOnset(), size));
      groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(e);
    }
    return groups.values().stream().map(group -> window(group, size)).toList();
  }

  public static Instant start(Instant onset, Duration size) {
    return onset.minusMillis(Math.floorMod(onset.toEpochMilli(), size.toMillis()));
  }

  private static LagWindow window(List<Episode> episodes, Duration size) {
    Episode latest = episodes.get(episodes.size() - 1);
    Map<String, Integer> outcomes = new TreeMap<>();
    episodes.forEach(
        episode -> outcomes.merge(Records.word(episode.getOutcome()), 1, Integer::sum));
    return LagWindow.newBuilder()
        .setFleet(latest.getFleet())
        .setPolicy(latest.getPolicy())
        .setRunId(latest.getRunId())
        .setStart(start(latest.getOnset(), size))
        .setWindowSeconds((int) size.toSeconds())
        .setEpisodes(episodes.size())
        .setOutcomes(outcomes)
        .setOverLimit((int) episodes.stream().filter(Episode::getOverLimit).count())
        .setLimitSeconds(latest.getLimitSeconds())
        .setDecisionLag(spread(episodes, Episode::getDecisionLagSeconds))
        .setAvailabilityLag(spread(episodes, Episode::getAvailabilityLagSeconds))
        .setSettled(episodes.stream().allMatch(Episode::getSettled))
        .build();
  }

  public static @Nullable LagSpread spread(List<Episode> episodes, Function<Episode, Double> lag) {
    return spread(episodes.stream().map(lag).filter(Objects::nonNull).toList());
  }

  /** Null if there are none. */
  public static @Nullable LagSpread spread(List<Double> seconds) {
    List<Double> lags = seconds.stream().sorted().toList();
    return lags.isEmpty() ? null : new LagSpread(rank(lags, 50), rank(lags, 95), rank(lags, 100));
  }

  private static double rank(List<Double> sorted, int percent) {
    return sorted.get((sorted.size() * percent + 99) / 100 - 1);
  }
}
