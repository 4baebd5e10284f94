package io.fleetwatch.streams.policies;

import io.fleetwatch.streams.policies.ModelledFleet.Counts;
import io.fleetwatch.streams.policies.ModelledFleet.Scene;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Demand and decisions as short texts, in seconds from the epoch. */
public final class Scenes {
  private Scenes() {}

  /** From {@code "0:18 70:40 300"}: each total from its second on, and then the end. */
  public static Scene of(int replicas, int provisioningSeconds, String demand) {
    String[] levels = demand.split(" ", -1);
    List<DemandSeries.Bucket> buckets = new ArrayList<>();
    for (int i = 0; i + 1 < levels.length; i++) {
      double total = Double.parseDouble(levels[i].split(":", -1)[1]);
      if (!Double.isNaN(total)) {
        buckets.add(new DemandSeries.Bucket(start(levels[i]), start(levels[i + 1]), total));
      }
    }
    return new Scene(
        new DemandSeries(buckets, Duration.ZERO),
        new Counts(0, replicas, replicas),
        Duration.ofSeconds(provisioningSeconds),
        Duration.ZERO);
  }

  /** As {@code "4@82 8@322"}. */
  static String decisions(ScalingModel model, Scene scene) {
    List<Counts> counts = ModelledFleet.play(model, scene);
    return IntStream.range(1, counts.size())
        .filter(i -> counts.get(i).desired() != counts.get(i - 1).desired())
        .mapToObj(i -> counts.get(i).desired() + "@" + counts.get(i).time() / 1000)
        .collect(Collectors.joining(" "));
  }

  private static Instant start(String level) {
    return Instant.ofEpochSecond(Long.parseLong(level.split(":", -1)[0]));
  }
}
