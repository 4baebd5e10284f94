package io.fleetwatch.bench;

import java.util.ArrayList;
import java.util.List;

/** Measurements of one thing, in the order taken. */
final class Samples {
  private final List<Double> values = new ArrayList<>();

  static Samples of(double value) {
    Samples samples = new Samples();
    samples.add(value);
    return samples;
  }

  void add(double value) {
    values.add(value);
  }

  int size() {
    return values.size();
  }

  /** Round by round, so that a slow spell of the machine falls on both sides. */
  Samples over(Samples baseline) {
    Samples ratios = new Samples();
    for (int i = 0; i < values.size(); i++) {
      ratios.add(values.get(i) / baseline.values.get(i));
    }
    return ratios;
  }

  double median() {
    return quantile(0.5);
  }

  /** By nearest rank. */
  double quantile(double share) {
    List<Double> sorted = values.stream().sorted().toList();
    return sorted.get(Math.max(0, (int) Math.ceil(share * sorted.size()) - 1));
  }
}
