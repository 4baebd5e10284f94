package io.fleetwatch.streams.replay;

import io.fleetwatch.streams.lag.rules.CountChange;
import io.fleetwatch.streams.lag.rules.Instants;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a replay's decisions are those that were recorded.
 *
 * @param slack how far apart in time two may be, and still be the same
 * @param medianLateSeconds how much later the recorded one came, of those that match
 */
public record DecisionMatch(
    int recorded, int replayed, int matched, Duration slack, @Nullable Double medianLateSeconds) {
  public static final double TRUSTED_SHARE = 0.8;

  /** One replica more or less is noise in a fleet of this size, and so in proportion. */
  private static final int REPLICAS_FOR_ONE_OFF = 20;

  /** Pairs them in order, each at most once. */
  public static DecisionMatch of(
      List<CountChange> recorded, List<CountChange> replayed, Duration slack) {
    List<Double> late = new ArrayList<>();
    int next = 0;
    for (CountChange real : recorded) {
      Instant from = real.earliest().minus(slack);
      Instant to = real.time().plus(slack);
      while (next < replayed.size() && replayed.get(next).time().isBefore(from)) {
        next++;
      }
      for (int i = next; i < replayed.size() && !replayed.get(i).time().isAfter(to); i++) {
        if (isSame(real, replayed.get(i))) {
          late.add(Instants.seconds(replayed.get(i).time(), real.time()));
          next = i + 1;
          break;
        }
      }
    }
    Double median = late.stream().sorted().skip(late.size() / 2).findFirst().orElse(null);
    return new DecisionMatch(recorded.size(), replayed.size(), late.size(), slack, median);
  }

  /** Of the longer list, so that neither a missed decision nor an invented one is free. */
  public double share() {
    return (double) matched / Math.max(1, Math.max(recorded, replayed));
  }

  public boolean isTrusted() {
    return share() >= TRUSTED_SHARE;
  }

  private static boolean isSame(CountChange real, CountChange modelled) {
    return real.desired() > real.before() == modelled.desired() > modelled.before()
        && Math.abs(real.desired() - modelled.desired()) <= real.desired() / REPLICAS_FOR_ONE_OFF;
  }
}
