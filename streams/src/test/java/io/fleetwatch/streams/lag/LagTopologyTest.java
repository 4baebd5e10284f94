package io.fleetwatch.streams.lag;

import static io.fleetwatch.streams.lag.Story.HIGH;
import static io.fleetwatch.streams.lag.Story.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import org.junit.jupiter.api.Test;

class LagTopologyTest {
  @Test
  void anImportSettlesOnWhatItsFilesGiveAndAlertsNobody() {
    Story story =
        new Story("march", "chat")
            .trial(run("fast", "heavy", 0), 5, 61, 3, 40)
            .trial(run("idle", "heavy", 1800), 0, 0, 1, 356)
            .complete(100_000);
    try (LagDriver lag = new LagDriver(2990)) {
      lag.send(story.reports());

      assertThat(lag.latest(Topics.TRIALS)).hasSize(2).isEqualTo(story.trials());
      assertThat(lag.latest(Topics.RANKINGS)).containsExactly(story.ranking());
      assertThat(lag.all(Topics.ALERTS)).isEmpty();
    }
  }

  @Test
  void aBackfillAlertsOnAFleetThatIsStillUndecided() {
    Story story = new Story().polled().polls(0, 900, 1, 1).load(300, 840, HIGH);
    try (LagDriver lag = new LagDriver(900)) {
      lag.send(story.reports());

      assertThat(lag.all(Topics.ALERTS))
          .extracting(Alert::getKind)
          .containsExactly(AlertKind.DECISION_LAG_OVER_LIMIT);
    }
  }
}
