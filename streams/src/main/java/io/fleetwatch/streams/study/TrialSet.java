package io.fleetwatch.streams.study;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.lag.Trial;
import java.util.Collection;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Those of a study's trials that meet a condition, kept in order as trials come and go. */
final class TrialSet {
  private final Predicate<JudgedTrial> condition;
  private final NavigableSet<JudgedTrial> members;

  private TrialSet(Predicate<JudgedTrial> condition, Comparator<JudgedTrial> order) {
    this.condition = condition;
    this.members = new TreeSet<>(order);
  }

  /** In the order that they started. */
  static TrialSet where(Predicate<JudgedTrial> condition) {
    return new TrialSet(condition, JudgedTrial.BY_START);
  }

  /** Those that have a figure, with the greatest first. */
  static <T extends Comparable<T>> TrialSet byGreatest(Function<Trial, @Nullable T> figure) {
    Comparator<JudgedTrial> ascending =
        comparing(judged -> requireNonNull(figure.apply(judged.trial())));
    return new TrialSet(
        judged -> figure.apply(judged.trial()) != null,
        ascending.reversed().thenComparing(JudgedTrial.BY_START));
  }

  /** Adds the trial or takes it away, as {@code change} is 1 or -1. */
  void count(JudgedTrial judged, int change) {
    if (!condition.test(judged)) {
      return;
    }
    if (change > 0) {
      members.add(judged);
    } else {
      members.remove(judged);
    }
  }

  int size() {
    return members.size();
  }

  JudgedTrial first() {
    return members.first();
  }

  Collection<JudgedTrial> all() {
    return members;
  }
}
