package io.fleetwatch.streams.policies;

import java.util.function.LongConsumer;

/** Something that an autoscaler does at a time, and again after every period. */
public record ControlLoop(long first, long period, LongConsumer turn) {
  /**
   * For a loop whose phase nobody knows. Half a period is the mean wait for it, and a loop in step
   * with the recording's buckets would seem to decide in no time.
   */
  static ControlLoop midway(long start, long period, LongConsumer turn) {
    return new ControlLoop(start + period / 2000 * 1000, period, turn);
  }
}
