package io.fleetwatch.bench;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.lag.Episode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The lag topology's time per event, in the real {@code serve}, as fleets or their history grow
 * tenfold, and beside the released build.
 */
final class FleetScaling implements AutoCloseable {
  private static final int FLEETS = 1000;

  /** The base case has a tenth of the backfill to warm up on, which would flatter the others. */
  private static final int WARM_UPS = 3;

  private final String name;
  private final LagService lag;
  private final FleetTraffic traffic;
  private final CommittedReader<Episode> episodes;
  private final Samples micros = new Samples();

  /** The fleets have {@code history} minutes behind them when the rounds are half done. */
  private FleetScaling(
      BenchCluster lab, RunSize scale, String name, int fleets, int history, Path home)
      throws Exception {
    this.name = name;
    lag = new LagService(lab, name, home);
    episodes = lag.reader(Topics.EPISODES);
    double minutesPerRound = (double) scale.fleetEvents() / FleetTraffic.EVENTS_PER_POLL / fleets;
    int backfill = history - (int) ((WARM_UPS + scale.rounds() / 2.0) * minutesPerRound);
    int polled = (int) Math.ceil((WARM_UPS + scale.rounds()) * minutesPerRound);
    traffic = new FleetTraffic(fleets, backfill + polled, lag);
    double seconds = process(() -> traffic.backfill(backfill));
    System.err.printf("%s, backfill: %.2f s%n", name, seconds);
  }

  static void measure(BenchCluster lab, RunSize scale, BenchReport report) throws Exception {
    int history = scale.historyMinutes();
    Path own = MeasuredProcess.THIS_BUILD;
    Path released = MeasuredProcess.THE_RELEASE;
    try (var base = new FleetScaling(lab, scale, "1000_fleets", FLEETS, history, own);
        var wide = new FleetScaling(lab, scale, "10000_fleets", 10 * FLEETS, history, own);
        var deep = new FleetScaling(lab, scale, "10x_history", FLEETS, 10 * history, own);
        var old = new FleetScaling(lab, scale, "released", FLEETS, history, released)) {
      List<FleetScaling> all = List.of(base, wide, deep, old);
      for (int round = -WARM_UPS; round < scale.rounds(); round++) {
        for (FleetScaling side : all) {
          double seconds = side.process(() -> side.traffic.poll(scale.fleetEvents()));
          System.err.printf("%s, %s: %.2f s%n", side.name, RunSize.nameOf(round), seconds);
          if (round >= 0) {
            side.micros.add(seconds * 1e6 / scale.fleetEvents());
          }
        }
      }
      for (FleetScaling side : all) {
        side.verify();
        report.figure("lag_us_per_event." + side.name, side.micros);
        report.figure(
            "peak_resident_mb." + side.name, Samples.of(side.lag.process().peakMegabytes()));
      }
      for (FleetScaling side : List.of(wide, deep)) {
        report.ratio(BenchReport.Ratio.FLEETS_10X_COST, side.name, side.micros.over(base.micros));
      }
      report.ratio(BenchReport.Ratio.FLEETS_VS_RELEASE, base.name, base.micros.over(old.micros));
    }
  }

  /** The seconds from committing some events until the topology has committed them too. */
  private double process(Runnable events) throws Exception {
    lag.publish(events);
    long start = System.nanoTime();
    lag.awaitCommitted();
    return (System.nanoTime() - start) / 1e9;
  }

  private void verify() throws Exception {
    Map<String, Episode> latest = new HashMap<>();
    BenchCluster.await(
        "the planted episodes of " + name,
        Duration.ofMillis(100),
        () -> {
          episodes.readToEnd(latest::put);
          return latest.values().stream()
                  .filter(e -> e != null && FleetTraffic.isPlanted(e))
                  .count()
              == traffic.planted();
        });
  }

  @Override
  public void close() {
    episodes.close();
    lag.close();
  }
}
