package io.fleetwatch.streams.lag;

import static io.fleetwatch.streams.lag.Story.HIGH;
import static io.fleetwatch.streams.lag.Story.LOW;
import static io.fleetwatch.streams.lag.Story.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.LagWindow;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.state.LagSettings;
import io.fleetwatch.streams.study.StudyLimits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import org.apache.avro.specific.SpecificRecord;

class LagPropertiesTest {
  private static final int TRIES = 8;
  private static final int END = 120_000;

  /** Two spells of anything at all, hours apart: revisions, gaps, failures, runs and people. */
  private static Story anyStory(Random random, String namespace) {
    Story story = new Story(namespace, "chat").polled().policy(p -> p.setSloSeconds(10.0));
    int desired = 2;
    int current = 2;
    for (int spell : new int[] {0, 21_000 + 60 * random.nextInt(100)}) {
      boolean high = false;
      for (int t = spell; t < spell + 2400; t += 60) {
        high ^= random.nextInt(4) == 0;
        if (random.nextInt(15) > 0) {
          story.load(t, t + 60, high ? HIGH : LOW);
        }
        switch (random.nextInt(24)) {
          case 0, 1, 2 -> story.asks(t + random.nextInt(10) - 5, ++desired);
          case 3 -> desired++;
          case 4 -> story.activity(t + 7, desired + 1, Trigger.POLICY, ActivityStatus.FAILED);
          case 5 -> story.activity(t, ++desired, Trigger.SCHEDULE, ActivityStatus.SUCCESSFUL);
          case 6 -> desired = 1;
          case 7 -> story.buckets(Signal.LOAD, t, t + 60, high ? LOW : HIGH, 240);
          case 8 -> story.buckets(Signal.LATENCY, t + 20, t + 200, HIGH, 120);
          case 9 -> story.policy(p -> p.setLoadThreshold(random.nextInt(3) == 0 ? 99.0 : 10.0));
          case 10 -> story.alarm(t + 3).tally(t, 200, random.nextInt(5));
          default -> current = random.nextBoolean() ? desired : current;
        }
        if (random.nextInt(5) == 0) {
          story.policy.setMaxCapacity(desired + random.nextInt(2));
        }
        if (random.nextInt(10) > 0) {
          story.polls(t, t + 10, desired, current).polls(t + 30, t + 40, desired, current);
        }
      }
      for (int runs = random.nextInt(3); runs > 0; runs--) {
        int start = spell + random.nextInt(1800);
        Run.Builder run = run("c" + random.nextInt(2), "m", start);
        story.mark(start, Run.newBuilder(run).setSpike(null).setEnd(null));
        story.mark(
            start + 1200,
            run.setStart(null).setSpike(random.nextBoolean() ? run.getSpike() : null));
      }
    }
    return story.complete(END);
  }

  private static void settlesAsRecomputed(Story story, List<SpecificRecord> delivered) {
    Recomputation expected = Recomputation.of(story.reports());
    List<LagWindow> windows = new ArrayList<>();
    LagSettings.DEFAULTS.windows().forEach(size -> windows.addAll(expected.windows(size)));
    try (LagDriver lag = new LagDriver(END)) {
      lag.send(delivered);

      assertThat(lag.all(Topics.DEAD_LETTERS)).isEmpty();
      assertThat(lag.latest(Topics.EPISODES)).isNotEmpty().isEqualTo(expected.episodes());
      assertThat(lag.latest(Topics.LAG_WINDOWS)).containsExactlyInAnyOrderElementsOf(windows);
      assertThat(lag.latest(Topics.TRIALS)).containsExactlyInAnyOrderElementsOf(expected.trials());
      assertThat(lag.latest(Topics.RANKINGS)).isEqualTo(expected.rankings());
      assertThat(
              lag.latest(Topics.FLEET_STATUS).get(0).getOutcomes().values().stream()
                  .mapToLong(n -> n)
                  .sum())
          .isEqualTo(expected.episodes().size());
    }
  }

  @Property(tries = TRIES, seed = "1", shrinking = ShrinkingMode.OFF)
  void shufflingAndDuplicatingChangeNoSettledResult(@ForAll long seed) {
    Random random = new Random(seed);
    Story story = anyStory(random, random.nextBoolean() ? "live" : "imported");
    List<SpecificRecord> reports = new ArrayList<>(story.reports());
    story.reports().stream().filter(report -> random.nextInt(4) == 0).forEach(reports::add);
    Collections.shuffle(reports, random);

    settlesAsRecomputed(story, reports);
  }

  @Property(tries = TRIES, seed = "2", shrinking = ShrinkingMode.OFF)
  void delayingChangesNoSettledResult(@ForAll long seed) {
    Random random = new Random(seed);
    Story story = anyStory(random, "live");
    List<Story.Told> delayed = new ArrayList<>();
    for (Story.Told told : story.told()) {
      int delay = random.nextInt(5) == 0 ? random.nextInt(3000) : 0;
      delayed.add(new Story.Told(told.at() + delay, told.report()));
    }
    delayed.sort(Comparator.comparingInt(Story.Told::at));

    settlesAsRecomputed(story, delayed.stream().map(Story.Told::report).toList());
  }

  @Property(tries = TRIES, seed = "3", shrinking = ShrinkingMode.OFF)
  void aReplayOfOneTopicAfterAnotherChangesNoSettledResult(@ForAll long seed) {
    Random random = new Random(seed);
    Story story = anyStory(random, "live");
    List<?> topics = new ArrayList<>(FleetReport.TOPICS);
    Collections.shuffle(topics, random);

    settlesAsRecomputed(
        story,
        story.reports().stream()
            .sorted(Comparator.comparingInt(r -> topics.indexOf(FleetReport.of(r).topic())))
            .toList());
  }

  @Example
  void aRaisedMaximumThatArrivesLastStillSplitsItsEpisode() {
    Story story = new Story().polled().policy(p -> p.setMaxCapacity(4)).load(60, 1800, HIGH);
    story.polls(0, 950, 4, 4).policy(p -> p.setMaxCapacity(8)).polls(950, 960, 4, 4);
    story.polls(1500, 1800, 4, 4).complete(END);

    assertThat(story.episodes()).hasSize(2);
    settlesAsRecomputed(
        story,
        story.told().stream()
            .sorted(Comparator.comparing(told -> told.at() == 950))
            .map(Story.Told::report)
            .toList());
  }

  @Property(tries = 100, seed = "4")
  void provisioningTimeChangesNoDecisionLag(
      @ForAll @IntRange(min = 1, max = 300) int lag,
      @ForAll @IntRange(max = 590) int provisioning) {
    Trial trial = new Story().trial(run("a", "m", 0), lag, provisioning, 3, 50).trials().get(0);

    assertThat(trial.getDecisionLagSeconds()).isEqualTo((double) lag);
    assertThat(trial.getAvailabilityLagSeconds()).isEqualTo((double) (lag + provisioning));
    assertThat(trial.getFeasible()).isEqualTo(lag <= 120);
  }

  @Property(tries = 40, seed = "5")
  void anInfeasibleConfigurationOrForeignActivitiesReorderNothing(@ForAll long seed) {
    Random random = new Random(seed);
    StudyLimits limits =
        new StudyLimits(null, null, random.nextBoolean() ? random.nextDouble() : null);
    Story story = new Story();
    for (int i = 0; i < 4; i++) {
      story.trial(
          run("c" + i, "m", 1800 * i),
          1 + random.nextInt(120),
          200,
          2 + random.nextInt(6),
          random.nextInt(500));
    }
    List<ConfigStanding> before =
        Recomputation.of(story.reports(), limits).rankings().get(0).getConfigs();

    story.trial(run("slow", "m", 9000), 200, 10, 2 + random.nextInt(200), 20);
    for (int i = 0; i < 10; i++) {
      story.asks(
          1800 * (random.nextInt(8) - 4) + 1200 + random.nextInt(600), 2 + random.nextInt(9));
    }

    assertThat(Recomputation.of(story.reports(), limits).rankings().get(0).getConfigs())
        .filteredOn(ConfigStanding::getFeasible)
        .hasSize(4)
        .isEqualTo(before);
  }
}
