package io.fleetwatch.simulator.fleets;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;

/** One metric in CloudWatch, whose points come late and, if they are sums, a part at a time. */
final class CloudWatchSeries {
  /**
   * A point.
   *
   * @param shownAt when a first part of it can be read
   * @param wholeAt when all of it can
   */
  record Datapoint(int from, double value, int shownAt, int wholeAt) {
    double valueAt(int second) {
      return second >= wholeAt ? value : value * (second - shownAt + 1) / (wholeAt - shownAt + 1);
    }
  }

  /** The value over the seconds from one to before another, if there is one. */
  interface Measure {
    OptionalDouble over(int from, int until);
  }

  private final int spacing;
  private final int longestDelay;
  private final boolean sums;
  private final Dice dice;
  private final Measure measure;
  private final List<Datapoint> points = new ArrayList<>();

  CloudWatchSeries(int spacing, int longestDelay, boolean sums, Dice dice, Measure measure) {
    this.spacing = spacing;
    this.longestDelay = longestDelay;
    this.sums = sums;
    this.dice = dice;
    this.measure = measure;
  }

  void advanceTo(int second) {
    if (second > 0 && second % spacing == 0) {
      int wholeAt = second + dice.between(longestDelay / 2, longestDelay);
      measure
          .over(second - spacing, second)
          .ifPresent(
              value ->
                  points.add(
                      new Datapoint(second - spacing, value, sums ? second : wholeAt, wholeAt)));
    }
  }

  int spacing() {
    return spacing;
  }

  boolean sums() {
    return sums;
  }

  /** The points that begin at or after a second and can be read at another, newest first. */
  List<Datapoint> since(int from, int second) {
    List<Datapoint> found = new ArrayList<>();
    for (int i = points.size() - 1; i >= 0 && points.get(i).from() >= from; i--) {
      if (points.get(i).shownAt() <= second) {
        found.add(points.get(i));
      }
    }
    return found;
  }

  @Override
  public String toString() {
    return "%s every %d s, up to %d s late"
        .formatted(sums ? "sums" : "means", spacing, longestDelay);
  }
}
