package io.fleetwatch.streams.lag;

import static io.fleetwatch.streams.lag.Story.at;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.LagParts;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.streams.lag.state.LagSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Any valid fleet: bucket widths that differ and overlap, every signal, rule, gap and run. */
class RandomFleetsTest {
  private static final List<ActivityStatus> STATUSES = List.of(ActivityStatus.values());
  private static final int SPAN = 2400;
  private static final int[] WIDTHS = {1, 10, 15, 60, 60, 300, 3600};

  private static Story anyFleet(long seed) {
    Random random = new Random(seed);
    Story story = new Story("live", "fleet-" + seed).polled();
    changePolicy(story.policy, random);
    for (Signal signal :
        List.of(
            Signal.LOAD, Signal.LATENCY, Signal.DEMAND, Signal.FURTHER_LOAD, Signal.FURTHER_LOAD)) {
      if (random.nextInt(3) > 0) {
        series(story, signal, random);
      }
    }
    counts(story, random);
    for (int runs = random.nextInt(4) - 1; runs > 0; runs--) {
      int start = random.nextInt(SPAN);
      int end = start + random.nextInt(900);
      story.mark(
          start,
          Story.run("c" + runs, "m", start)
              .setSpike(random.nextBoolean() ? null : at(start + random.nextInt(300)))
              .setEnd(random.nextInt(8) == 0 ? null : at(end)));
    }
    return story.complete(200_000);
  }

  private static void changePolicy(FleetPolicy policy, Random random) {
    policy.setLoadThreshold(random.nextInt(8) == 0 ? -1.0 : 10.0);
    policy.setSloSeconds(10.0);
    policy.setAlarmEvaluationSeconds(maybe(random, 0, 30, 180, 900));
    policy.setAlarmDatapoints(maybe(random, 1, 2, 9));
    policy.setStabilizationSeconds(maybe(random, 0, 60));
    policy.setCooldownSeconds(maybe(random, 60, 300));
    policy.setMaxCapacity(maybe(random, 0, 3, 5));
    policy.setMaxDecisionLagSeconds(
        random.nextInt(6) == 0 ? (Double) (double) random.nextInt(100) : null);
    policy.setLoadCountsDesired(random.nextBoolean());
    policy.setFurtherRules(
        List.of(
            ScaleOutRule.newBuilder().setName("r0").setThreshold(10).build(),
            ScaleOutRule.newBuilder()
                .setName("r1")
                .setThreshold(10)
                .setAlarmEvaluationSeconds(120)
                .build()));
  }

  private static void series(Story story, Signal signal, Random random) {
    String rule = signal == Signal.FURTHER_LOAD ? "r" + random.nextInt(3) : null;
    int width = WIDTHS[random.nextInt(WIDTHS.length)];
    int spacing = random.nextInt(4) == 0 ? 20 + random.nextInt(300) : Math.max(width, 15);
    int steadiness = 2 + random.nextInt(12);
    boolean high = false;
    for (int t = random.nextInt(100);
        t < SPAN;
        t += spacing + (random.nextInt(40) == 0 ? random.nextInt(900) : 0)) {
      high ^= random.nextInt(high ? steadiness : 4) == 0;
      int own = random.nextInt(30) == 0 ? WIDTHS[random.nextInt(WIDTHS.length)] : width;
      story.point(new MetricPoint(signal, at(t), own, high ? 11.0 + random.nextInt(20) : 0, rule));
    }
  }

  private static void counts(Story story, Random random) {
    int desired = random.nextInt(4);
    int current = desired;
    int calm = 10 + random.nextInt(200);
    for (int t = random.nextInt(60);
        t < SPAN;
        t += 30 + (random.nextInt(50) == 0 ? random.nextInt(700) : 0)) {
      ActivityStatus status = STATUSES.get(random.nextInt(STATUSES.size()));
      switch (random.nextInt(calm)) {
        case 0, 1 -> story.activity(t + random.nextInt(9) - 4, ++desired, Trigger.POLICY, status);
        case 2 -> story.activity(t, ++desired, Trigger.OTHER, status);
        case 3 -> story.activity(t, null, Trigger.RETRY, status);
        case 4 -> desired = random.nextInt(6);
        case 5 -> current = random.nextInt(6);
        case 6 -> changePolicy(story.policy, random);
        default -> current = random.nextInt(4) == 0 ? desired : current;
      }
      story.polls(
          t,
          t + 1,
          random.nextInt(40) == 0 ? null : desired,
          random.nextInt(40) == 0 ? null : current);
    }
  }

  private static Integer maybe(Random random, int... choices) {
    return random.nextBoolean() ? null : choices[random.nextInt(choices.length)];
  }

  @Test
  void thousandsOfValidFleetsGiveEpisodesThatMakeSense() {
    Set<Outcome> seen = EnumSet.noneOf(Outcome.class);
    for (long seed = 0; seed < 3000; seed++) {
      Story story = anyFleet(seed);
      assertThat(story.reports()).allMatch(report -> ReportCheck.of(report, at(200_000)).isEmpty());
      List<Episode> episodes = story.episodes();

      assertThat(episodes)
          .as("seed %s", seed)
          .map(Episode::getOnset)
          .isSorted()
          .doesNotHaveDuplicates();
      assertThat(episodes)
          .as("seed %s", seed)
          .allMatch(Episode::getSettled)
          .allMatch(RandomFleetsTest::partsAddUp);
      episodes.forEach(episode -> seen.add(episode.getOutcome()));
    }

    assertThat(seen).isEqualTo(EnumSet.complementOf(EnumSet.of(Outcome.OPEN)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLiveRulesSettleOnWhatRecomputingGives(boolean shuffled) {
    for (long seed = 0; seed < Long.getLong("fleets", 80); seed++) {
      Story story = anyFleet(seed);
      List<SpecificRecord> reports = new ArrayList<>(story.reports());
      if (shuffled) {
        Collections.shuffle(reports, new Random(seed));
      }
      LagPlayback playback = new LagPlayback(LagSettings.DEFAULTS);
      for (int i = 0; i < reports.size(); i++) {
        playback.deliver(reports.get(i), at(200_000 + i));
      }
      playback.advanceTo(at(300_000));

      assertThat(playback.episodes()).as("seed %s", seed).isEqualTo(story.episodes());
    }
  }

  @Test
  void whatIsKeptInMemoryChangesNoResult() {
    try (LagDriver holding = new LagDriver(200_000);
        LagDriver forgetful = LagDriver.forgetful(200_000)) {
      for (long seed = 0; seed < 12; seed++) {
        List<SpecificRecord> reports = new ArrayList<>(anyFleet(seed).reports());
        if (seed % 2 == 1) {
          Collections.shuffle(reports, new Random(seed));
        }
        holding.send(reports);
        forgetful.send(reports);
      }

      assertThat(holding.all(Topics.EPISODES))
          .isNotEmpty()
          .isEqualTo(forgetful.all(Topics.EPISODES));
      assertThat(holding.all(Topics.FLEET_STATUS)).isEqualTo(forgetful.all(Topics.FLEET_STATUS));
      assertThat(holding.all(Topics.LAG_WINDOWS)).isEqualTo(forgetful.all(Topics.LAG_WINDOWS));
    }
  }

  private static boolean partsAddUp(Episode episode) {
    if (episode.getDecisionLagSeconds() == null) {
      return true;
    }
    LagParts parts = episode.getLagParts();
    List<Double> known =
        Stream.of(
                parts.getMetricDelaySeconds(),
                parts.getAlarmEvaluationSeconds(),
                parts.getCooldownSeconds(),
                parts.getRestSeconds())
            .filter(Objects::nonNull)
            .toList();
    return known.stream().allMatch(part -> part >= 0)
        && Math.abs(
                known.stream().mapToDouble(part -> part).sum() - episode.getDecisionLagSeconds())
            < 0.01;
  }
}
