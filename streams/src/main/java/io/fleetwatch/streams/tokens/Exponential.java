package io.fleetwatch.streams.tokens;

import java.util.stream.IntStream;

/**
 * The exponential function to twelve digits, of logprobs that have seven. The rules take several
 * for each sampled token, and {@link Math#exp} is a call that the compiler cannot inline.
 */
final class Exponential {
  private static final int STEP_BITS = 8;
  private static final int STEPS = 1 << STEP_BITS;
  private static final double STEP = Math.log(2) / STEPS;
  private static final int FRACTION_BITS = 52;

  /** Past this a result may not be a normal number. */
  private static final double REACH = 700;

  /** Adding this rounds a number to a whole one, and leaves that in the sum's low bits. */
  private static final double ROUNDER = 0x1.8p52;

  /** The bits of the powers of two from 1 up to 2, a step apart. */
  private static final long[] POWERS =
      IntStream.range(0, STEPS)
          .mapToLong(step -> Double.doubleToRawLongBits(Math.exp(step * STEP)))
          .toArray();

  private Exponential() {}

  /** Looks up the nearest whole number of steps, and covers the rest with a Taylor series. */
  static double exp(double x) {
    if (!(Math.abs(x) < REACH)) {
      return Math.exp(x);
    }
    double rounded = x * (1 / STEP) + ROUNDER;
    long steps = Double.doubleToRawLongBits(rounded);
    double rest = x - (rounded - ROUNDER) * STEP;
    long doublings = steps >> STEP_BITS << FRACTION_BITS;
    double power = Double.longBitsToDouble(POWERS[(int) steps & (STEPS - 1)] + doublings);
    return power * (1 + rest + rest * rest * (0.5 + rest * (1.0 / 6)));
  }
}
