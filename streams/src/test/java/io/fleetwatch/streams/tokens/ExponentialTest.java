package io.fleetwatch.streams.tokens;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExponentialTest {
  @Test
  void agreesWithTheLibraryToTwelveDigits() {
    double worst =
        new SplittableRandom(1)
            .doubles(200_000, -700, 700)
            .flatMap(x -> DoubleStream.of(x, x / 700))
            .map(x -> Math.abs(Exponential.exp(x) / Math.exp(x) - 1))
            .max()
            .orElseThrow();

    assertThat(worst).isLessThan(1e-12);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, -9999, 9999, -720, Double.NaN, Double.NEGATIVE_INFINITY})
  void isExactAtZeroAndAtTheExtremes(double x) {
    assertThat(Double.valueOf(Exponential.exp(x))).isEqualTo(Double.valueOf(Math.exp(x)));
  }
}
