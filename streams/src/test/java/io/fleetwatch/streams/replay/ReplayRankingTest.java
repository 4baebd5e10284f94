package io.fleetwatch.streams.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.streams.policies.ModelledHpa;
import io.fleetwatch.streams.policies.ModelledHpa.Behavior;
import io.fleetwatch.streams.policies.ModelledHpa.Rules;
import io.fleetwatch.streams.policies.ModelledHpa.Select;
import io.fleetwatch.streams.policies.ModelledHpa.Sharing;
import io.fleetwatch.streams.policies.ScalingModel;
import io.fleetwatch.streams.policies.Scenes;
import io.fleetwatch.streams.replay.ReplayRanking.Place;
import io.fleetwatch.streams.study.StudyLimits;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** One replica can take 11, the limit is 120 s, and a new replica takes 60 s. */
class ReplayRankingTest {
  private static final String SURGE_ON_DAY_TWO = "0:20 90000:80 93600:20 259200";

  @Test
  void theFiguresOfASurgeAreThoseWorkedOutByHand() {
    PolicyReplay replay = PolicyReplay.of(hpa(1, 20, 10, 0), yardstick("0:20 90:40 390"));

    assertThat(replay.decisionLagSeconds()).containsExactly(7.0);
    assertThat(replay.elasticity().shortSeconds()).isEqualTo(67);
    assertThat(replay.elasticity().instanceHours())
        .isCloseTo((2 * 157 + 4 * 233) / 3600.0, within(1e-9));
    assertThat(replay.days().get(0).breachPercent())
        .isCloseTo(100.0 * 67 * 40 / (90 * 20 + 300 * 40), within(1e-9));
  }

  @Test
  void noPolicyWinsByDoingLessAndOneBadDayRulesItOut() {
    List<Place> places =
        rank(
            SURGE_ON_DAY_TWO,
            Map.of(
                "idle", hpa(2, 20, 1000, 0),
                "capped", hpa(1, 4, 10, 0),
                "slow", hpa(1, 20, 10, 600),
                "steady", hpa(1, 20, 10, 60),
                "quick", hpa(1, 20, 10, 0)));

    assertThat(places)
        .extracting(Place::policy, place -> place.failedDays().size())
        .containsExactly(
            tuple("quick", 0),
            tuple("steady", 0),
            tuple("slow", 1),
            tuple("idle", 1),
            tuple("capped", 1));
    assertThat(places)
        .allMatch(place -> place.worstDay().from().equals(Instant.ofEpochSecond(86_400)));
  }

  @Test
  void ofPoliciesThatAreNeverShortTheCheaperWins() {
    List<Place> places =
        rank("0:20 86400", Map.of("ample", hpa(9, 20, 10, 0), "lean", hpa(2, 20, 10, 0)));

    assertThat(places)
        .extracting(Place::policy, Place::isFeasible)
        .containsExactly(tuple("lean", true), tuple("ample", true));
  }

  @Test
  void aDayWithNoDemandKnownIsLeftOutAndAShortLastDayJoinsTheOneBefore() {
    PolicyReplay replay =
        PolicyReplay.of(hpa(1, 20, 10, 0), yardstick("0:20 600:NaN 200000:20 262800"));

    assertThat(replay.days())
        .extracting(day -> day.from().getEpochSecond(), day -> day.elasticity().measuredSeconds())
        .containsExactly(tuple(0L, 600.0), tuple(172_800L, 62_800.0));
  }

  private static List<Place> rank(String demand, Map<String, ScalingModel> models) {
    Map<String, List<ModelledDay>> days = new TreeMap<>();
    models.forEach(
        (name, model) -> days.put(name, PolicyReplay.of(model, yardstick(demand)).days()));
    return ReplayRanking.of(
        FleetId.newBuilder().setResource("chat").build(), days, StudyLimits.UNSET);
  }

  private static Yardstick yardstick(String demand) {
    return new Yardstick(Scenes.of(2, 60, demand), 11, 120);
  }

  private static ScalingModel hpa(int min, int max, double target, int window) {
    Rules up = new Rules(Duration.ofSeconds(window), Select.MAX, Rules.UP.rates(), 0.1);
    return new ModelledHpa(
        min, max, Sharing.ALL_PODS, target, new Behavior(up, Rules.DOWN), ModelledHpa.USUAL_SYNC);
  }
}
