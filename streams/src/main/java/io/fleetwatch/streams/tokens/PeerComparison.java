package io.fleetwatch.streams.tokens;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.tokens.Ending;
import io.fleetwatch.schemas.tokens.VerdictSums;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the replicas whose choices end badly far more often than their peers' do. A loop, a length
 * limit or an error is lawful in one request, and replicas may get different traffic, so this is
 * only ever a warning.
 */
public final class PeerComparison {
  /** The least by which a share must exceed the peers'. */
  private static final double LEAST_EXCESS = 0.25;

  /** The chance that replicas with the same traffic differ so much, by Hoeffding's inequality. */
  private static final double CHANCE = 1e-9;

  /**
   * Worst first. Each is a share of the choices that did not end worse: a replica that only fails
   * never reaches a length limit, and must not make its healthy peer stand out for doing so.
   */
  private static final List<Ending> BAD_ENDINGS = List.of(Ending.ERROR, Ending.LOOP, Ending.LENGTH);

  /**
   * One replica's choices.
   *
   * @param endings by the word for each ending
   */
  public record Replica(String name, @Nullable String model, Map<String, Long> endings) {}

  public record Outlier(String replica, Ending ending, double share, double peerShare) {
    public String describe() {
      String what =
          switch (ending) {
            case ERROR -> "fail with a 5xx";
            case LOOP -> "end in a loop";
            case LENGTH -> "stop at their length limit";
            case STOP -> "stop";
          };
      return String.format(
          Locale.ROOT,
          "On %s, %.0f%% of replies %s, against %.0f%% on the others.",
          replica,
          100 * share,
          what,
          100 * peerShare);
    }
  }

  private PeerComparison() {}

  /**
   * The outliers among one deployment's replicas, in order of name.
   *
   * @param alreadyFound halves the difference that it takes, so that an alert doesn't flap
   */
  public static List<Outlier> outliers(List<Replica> replicas, boolean alreadyFound) {
    Map<String, Long> ofAll = new HashMap<>();
    Map<String, Map<String, Long>> byModel = new HashMap<>();
    for (Replica replica : replicas) {
      VerdictSums.add(ofAll, replica.endings);
      if (replica.model != null) {
        VerdictSums.add(
            byModel.computeIfAbsent(replica.model, m -> new HashMap<>()), replica.endings);
      }
    }
    List<Outlier> outliers = new ArrayList<>();
    for (Replica replica : replicas) {
      // An error names no model, so a replica that only fails is held against all others.
      outliers.addAll(compare(replica, byModel.getOrDefault(replica.model, ofAll), alreadyFound));
    }
    outliers.sort(Comparator.comparing(Outlier::replica));
    return outliers;
  }

  private static List<Outlier> compare(
      Replica replica, Map<String, Long> group, boolean alreadyFound) {
    List<Outlier> outliers = new ArrayList<>();
    long choices = VerdictSums.sum(replica.endings);
    long peerChoices = VerdictSums.sum(group) - choices;
    for (Ending ending : BAD_ENDINGS) {
      if (choices == 0 || peerChoices == 0) {
        break;
      }
      long count = replica.endings.getOrDefault(Records.word(ending), 0L);
      long peerCount = group.getOrDefault(Records.word(ending), 0L) - count;
      double share = (double) count / choices;
      double peerShare = (double) peerCount / peerChoices;
      double noise = Math.sqrt(-Math.log(CHANCE) * (1.0 / choices + 1.0 / peerChoices) / 2);
      if (share - peerShare >= Math.max(noise, LEAST_EXCESS) / (alreadyFound ? 2 : 1)) {
        outliers.add(new Outlier(replica.name, ending, share, peerShare));
      }
      choices -= count;
      peerChoices -= peerCount;
    }
    return outliers;
  }
}
