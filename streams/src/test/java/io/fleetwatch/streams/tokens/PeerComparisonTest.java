package io.fleetwatch.streams.tokens;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.streams.tokens.PeerComparison.Outlier;
import io.fleetwatch.streams.tokens.PeerComparison.Replica;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PeerComparisonTest {
  private static final Replica HEALTHY =
      new Replica("a", "llama", Map.of("stop", 500L, "length", 500L));

  @Test
  void aBrokenReplicaIsNamedAndItsOnlyPeerIsNot() {
    assertThat(outliers("llama", Map.of("error", 900L, "stop", 50L, "length", 50L)))
        .containsExactly("On b, 90% of replies fail with a 5xx, against 0% on the others.");
    assertThat(outliers("llama", Map.of("loop", 1000L)))
        .containsExactly("On b, 100% of replies end in a loop, against 0% on the others.");
    assertThat(outliers("llama", Map.of("length", 1000L)))
        .containsExactly(
            "On b, 100% of replies stop at their length limit, against 50% on the others.");
  }

  @Test
  void aReplicaThatOnlyFailsHasNoModelAndIsStillCompared() {
    assertThat(outliers(null, Map.of("error", 50L))).hasSize(1);
  }

  @Test
  void fewRepliesASmallDifferenceOrAnotherModelProveNothing() {
    assertThat(outliers("llama", Map.of("loop", 8L))).isEmpty();
    assertThat(outliers("llama", Map.of("stop", 300_000L, "length", 700_000L))).isEmpty();
    assertThat(outliers("qwen", Map.of("length", 1000L))).isEmpty();
  }

  private static List<String> outliers(String model, Map<String, Long> endings) {
    return PeerComparison.outliers(List.of(HEALTHY, new Replica("b", model, endings)), false)
        .stream()
        .map(Outlier::describe)
        .toList();
  }
}
