package io.fleetwatch.streams.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.streams.audit.TemperatureEstimator.Estimate;
import io.fleetwatch.streams.audit.TemperatureEstimator.Penalty;
import io.fleetwatch.streams.audit.TemperatureEstimator.Temperature;
import io.fleetwatch.streams.audit.TemperatureEstimator.Unknown;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;

class TemperatureEstimatorTest {
  @Property(tries = 40, seed = "1")
  void isWithinAFifthGiven4000LeakedTokensAmongHealthyRequests(
      @ForAll long seed,
      @ForAll @DoubleRange(min = 0.2, max = 2) double temperature,
      @ForAll boolean listsEmitted) {
    Leaks leaks = new Leaks(seed, listsEmitted);
    TemperatureEstimator estimator = new TemperatureEstimator();

    feed(estimator, leaks, 40, leaks.temperature(temperature));
    feed(estimator, leaks, 10, logprobs -> 0);

    assertNear(estimator.estimate(), temperature);
  }

  @Property(tries = 5, seed = "2")
  void isNotDraggedDownWhenOnlySomePositionsLeak(@ForAll long seed) {
    Leaks leaks = new Leaks(seed, true);
    TemperatureEstimator estimator = new TemperatureEstimator();

    feed(estimator, leaks, 200, leaks.sometimes(0.3, leaks.temperature(0.8)));

    assertNear(estimator.estimate(), 0.8);
  }

  @Property(tries = 60, seed = "6")
  void itsErrorCoversTheTruthWhenALeakComesAndGoesWithinARequest(
      @ForAll long seed, @ForAll @DoubleRange(min = 0.5, max = 0.9) double share) {
    Leaks leaks = new Leaks(seed, true);
    TemperatureEstimator estimator = new TemperatureEstimator();

    feed(estimator, leaks, 12, leaks.sometimes(share, leaks.temperature(1)));

    if (estimator.estimate() instanceof Temperature found) {
      // The fit is of the inverse, whose error is the symmetric one.
      assertThat(Math.abs(1 / found.value() - 1))
          .isLessThan(3.5 * found.error() / (found.value() * found.value()));
    } else {
      assertThat(estimator.estimate()).isEqualTo(new Unknown());
    }
  }

  @Property(tries = 20, seed = "7")
  void isNotDraggedDownByHealthyStretchesInsideARequest(@ForAll long seed) {
    Leaks leaks = new Leaks(seed, true);
    TemperatureEstimator estimator = new TemperatureEstimator();
    Leaks.Sampler hot = leaks.temperature(1);
    AtomicInteger position = new AtomicInteger();

    feed(
        estimator,
        leaks,
        60,
        logprobs -> position.getAndIncrement() / 20 % 2 == 0 ? hot.choose(logprobs) : 0);

    assertNear(estimator.estimate(), 1);
  }

  @Property(tries = 15, seed = "3")
  void tellsAPenaltyFromATemperature(
      @ForAll long seed,
      @ForAll @DoubleRange(min = 0.5, max = 2) double size,
      @ForAll @DoubleRange(min = 0.3, max = 0.6) double seen) {
    Leaks leaks = new Leaks(seed, false);
    TemperatureEstimator estimator = new TemperatureEstimator();

    feed(estimator, leaks, 50, leaks.penalty(size, seen));

    assertThat(estimator.estimate()).isEqualTo(new Penalty());
  }

  @Example
  void saysUnknownOnThinEvidence() {
    Leaks leaks = new Leaks(4, false);
    TemperatureEstimator estimator = new TemperatureEstimator();

    estimator.add(leaks.fill(greedy(), 20, leaks.temperature(1)));

    assertThat(estimator.estimate()).isEqualTo(new Unknown());
  }

  @Example
  void ignoresLogprobsThatATemperatureMayHaveScaledAlready() {
    Leaks leaks = new Leaks(5, false);
    TokenBatch batch = leaks.fill(greedy(), 256, leaks.temperature(1));
    batch.getSampling().setLogprobs(LogprobKind.PROCESSED);

    assertThat(new TemperatureEstimator().add(batch)).isZero();
  }

  private static void assertNear(Estimate estimate, double temperature) {
    assertThat(estimate)
        .isInstanceOfSatisfying(
            Temperature.class,
            found -> assertThat(found.value()).isCloseTo(temperature, withinPercentage(20)));
  }

  private static void feed(
      TemperatureEstimator estimator, Leaks leaks, int requests, Leaks.Sampler sampler) {
    for (int i = 0; i < requests; i++) {
      estimator.add(leaks.fill(greedy(), 100, sampler));
    }
  }

  private static TokenBatch greedy() {
    TokenBatch batch = new TokenBatch();
    batch.setSampling(Audit.greedySettings());
    return batch;
  }
}
