package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.probe.ServerTraits.HiddenDefault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds, by experiment, the penalties behind greedy tokens that are not the best. A wrong answer
 * would silence a real leak, so a penalty is named only if stating it as neutral cures the
 * requests, leaving it alone unstated brings the fault back, and the fault repeats exactly.
 */
final class HiddenDefaults {
  /** Values are searched in hundredths, up to this far above neutral. */
  private static final int RANGE = 200;

  private final Caller caller;
  private final Map<String, Double> neutral;
  private final List<Question> suspects;

  /** {@code neutral} has each penalty that the server takes, with the value that turns it off. */
  HiddenDefaults(Caller caller, Map<String, Double> neutral, List<Question> suspects) {
    this.caller = caller;
    this.neutral = neutral;
    this.suspects = suspects;
  }

  /** Empty if penalties don't explain the suspects. */
  List<HiddenDefault> find() throws InterruptedException {
    for (Question suspect : suspects) {
      Answer cured = caller.ask(suspect.with(neutral));
      if (!cured.ok() || caller.accused(cured)) {
        return List.of();
      }
    }
    List<HiddenDefault> found = new ArrayList<>();
    for (Map.Entry<String, Double> penalty : neutral.entrySet()) {
      examine(penalty.getKey(), penalty.getValue()).ifPresent(found::add);
    }
    return found;
  }

  private Optional<HiddenDefault> examine(String field, double off) throws InterruptedException {
    Map<String, Double> others = new HashMap<>(neutral);
    others.remove(field);
    Map<Question, Answer> silent = new LinkedHashMap<>();
    for (Question suspect : suspects) {
      Question question = suspect.with(others);
      Answer answer = caller.ask(question);
      if (caller.accused(answer)) {
        silent.put(question, answer);
      }
    }
    if (silent.isEmpty()) {
      return Optional.empty();
    }
    Double value = search(field, off, silent);
    boolean repeats = value != null || Integer.valueOf(0).equals(compare(silent, Map.of()));
    return repeats ? Optional.of(new HiddenDefault(field, value)) : Optional.empty();
  }

  /** Bisects, since a heavier penalty can only push a greedy choice to a less likely token. */
  private @Nullable Double search(String field, double off, Map<Question, Answer> silent)
      throws InterruptedException {
    int low = 1;
    int high = RANGE;
    while (low <= high) {
      int step = roundest(low, high);
      double value = (off * 100 + step) / 100;
      Integer heavier = compare(silent, Map.of(field, value));
      if (heavier == null) {
        return null;
      } else if (heavier == 0) {
        return value;
      } else if (heavier > 0) {
        high = step - 1;
      } else {
        low = step + 1;
      }
    }
    return null;
  }

  /** Near the middle. Close values can give the same tokens, and people configure round ones. */
  private static int roundest(int low, int high) {
    for (int unit : new int[] {10, 5}) {
      int round = Math.round((low + high) / 2f / unit) * unit;
      if (round >= low && round <= high) {
        return round;
      }
    }
    return (low + high) / 2;
  }

  /** How the same questions fare with more settings: as {@link Answer#strayedFurtherThan}. */
  private @Nullable Integer compare(Map<Question, Answer> silent, Map<String, Double> stated)
      throws InterruptedException {
    for (Map.Entry<Question, Answer> before : silent.entrySet()) {
      Answer answer = caller.ask(before.getKey().with(stated));
      if (answer.tokens().isEmpty()) {
        return null;
      }
      int further = answer.strayedFurtherThan(before.getValue());
      if (further != 0) {
        return further;
      }
    }
    return 0;
  }
}
