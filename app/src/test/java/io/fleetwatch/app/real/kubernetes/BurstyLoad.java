package io.fleetwatch.app.real.kubernetes;

import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/**
 * A seeded total that is calm or in a burst, at a new level every one to four syncs. It begins just
 * before its first read, since each sync comes a little later than the one before.
 */
final class BurstyLoad {
  static final double BEFORE = 38;

  private static final Duration LEAD = Duration.ofMillis(200);

  private final Duration sync;
  private final List<Double> levels = new ArrayList<>(List.of(BEFORE));
  private final List<Instant> reads = new CopyOnWriteArrayList<>();

  BurstyLoad(Duration sync, int syncs, long seed) {
    this.sync = sync;
    Random random = new Random(seed);
    while (levels.size() < syncs) {
      double level = random.nextBoolean() ? 15 + random.nextInt(30) : 60 + random.nextInt(110);
      levels.addAll(
          Collections.nCopies(Math.min(1 + random.nextInt(4), syncs - levels.size()), level));
    }
  }

  /** The total by the clock, for the HPA. */
  double read() {
    Instant now = Instant.now();
    reads.add(now);
    return levels.get((int) Math.min(levels.size() - 1, periodAt(now)));
  }

  boolean isOver() {
    return reads.size() > levels.size();
  }

  /**
   * For how many syncs the HPA read once in each period. A controller that is short of processor
   * time falls a whole period behind, and then has not seen the load that is replayed.
   */
  int syncsKept() {
    return (int)
        IntStream.range(0, levels.size()).takeWhile(i -> periodAt(reads.get(i)) == i).count();
  }

  Instant readTime(int index) {
    return reads.get(index);
  }

  Instant periodStart(int index) {
    return reads.get(0).truncatedTo(ChronoUnit.MILLIS).minus(LEAD).plus(sync.multipliedBy(index));
  }

  /** The demand and the first count. It holds no decision and no time of a sync. */
  Path recording(int replicas) throws IOException {
    Path folder = Scratch.folder();
    Files.writeString(
        folder.resolve("capacity.csv"),
        "time,resource,desired,current\n%s,fleet,%d,%d\n"
            .formatted(periodStart(0), replicas, replicas));
    StringBuilder metrics = new StringBuilder("time,resource,signal,period_seconds,value\n");
    for (int i = 0; i < levels.size(); i++) {
      metrics.append(
          "%s,fleet,demand,%d,%s\n".formatted(periodStart(i), sync.toSeconds(), levels.get(i)));
    }
    Files.writeString(folder.resolve("metrics.csv"), metrics);
    return folder;
  }

  private long periodAt(Instant time) {
    return Duration.between(periodStart(0), time).dividedBy(sync);
  }
}
