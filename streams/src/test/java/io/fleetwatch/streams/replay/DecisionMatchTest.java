package io.fleetwatch.streams.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.fleetwatch.streams.lag.rules.CountChange;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecisionMatchTest {
  @ParameterizedTest
  @CsvSource({
    "4@100 8@200, 4@115 8@185, 1",
    "4@100 8@200, 4@116 8@200, 0.5",
    "4@100 8@200, 5@100 8@200, 0.5",
    "4@100, 4@100 8@200 9@300 3@400, 0.25",
    "4@100 8@200 9@300 3@400, 4@100, 0.25",
    "4@100 2@105 4@110, 4@100, 0.333",
    "100@100, 105@100, 1"
  })
  void aDecisionMatchesOnceInCountAndTime(String recorded, String replayed, double share) {
    assertThat(
            DecisionMatch.of(changes(recorded), changes(replayed), Duration.ofSeconds(15)).share())
        .isCloseTo(share, within(0.001));
  }

  private static List<CountChange> changes(String text) {
    List<CountChange> changes = new ArrayList<>();
    int before = 2;
    for (String change : text.split(" ", -1)) {
      Instant time = Instant.ofEpochSecond(Long.parseLong(change.split("@", -1)[1]));
      int desired = Integer.parseInt(change.split("@", -1)[0]);
      changes.add(new CountChange(time, time, before, desired, false));
      before = desired;
    }
    return changes;
  }
}
