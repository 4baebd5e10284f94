package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.probe.PromptSizer.Size;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Stages waves. In each, a request that soon leaves goes first, then two that last, then a greedy
 * one. The first one's leaving moves the others' rows.
 */
final class WavePlanner {
  /**
   * The longest prompt, as a multiple of the planned length. The others are a third and a ninth.
   */
  static final int LONGEST = 9;

  private static final Duration MAX_GAP = Duration.ofMillis(250);

  /**
   * What the lasting requests bring besides heat. A mask and a grammar together could allow
   * nothing.
   */
  private static final List<List<String>> LOADS =
      List.of(
          List.of(),
          List.of(Neighbour.PENALTIES, Neighbour.BIAS),
          List.of(Neighbour.ALLOWED_IDS),
          List.of(Neighbour.SCHEMA));

  private enum Shape {
    /**
     * The first has a long prompt, so the rest queue behind it, and it leaves as the greedy prefill
     * starts.
     */
    QUEUED,
    /** The first is one token long, and the rest follow at once. */
    BURST,
    /**
     * The greedy one comes after the first has left, and takes a row that another has moved out of.
     */
    LATE
  }

  /** Each twelve waves have every load at every length. The next four need no long prompt. */
  private static final int ROUND = 16;

  private static final int LONG_WAVES = 12;
  private static final int LENGTHS = 3;
  private static final int TOKENS_BEFORE_LEAVING = 16;

  private final Prompts prompts;
  private final int maxTokens;
  private final Map<String, Double> neutral;
  private final Map<String, Object> lasting;
  private final List<Neighbour> neighbours;
  private final int plannedWords;
  private final Size longest;

  WavePlanner(
      Plan plan,
      Map<String, Double> neutral,
      Map<String, Object> lasting,
      List<Neighbour> neighbours,
      int plannedWords,
      Size longest) {
    this.prompts = new Prompts(plan.seed());
    this.maxTokens = plan.maxTokens();
    this.neutral = neutral;
    this.lasting = lasting;
    this.neighbours = neighbours;
    this.plannedWords = plannedWords;
    this.longest = longest;
  }

  Wave wave(int number) {
    int n = number % ROUND;
    Shape shape = n >= LONG_WAVES ? Shape.LATE : n / LENGTHS % 2 == 0 ? Shape.QUEUED : Shape.BURST;
    int words = shape == Shape.LATE ? Prompts.SHORT : words(n % LENGTHS);
    Map<String, Object> load = load(LOADS.get(n % LOADS.size()));
    Question first =
        question(
            number,
            0,
            shape == Shape.QUEUED ? words / 2 : Prompts.SHORT,
            shape == Shape.LATE ? TOKENS_BEFORE_LEAVING : 1);
    // The greedy one may be in its prefill for long, and must still end before the others.
    return new Wave(
        List.of(
            first.with(Neighbour.HOT.fields()),
            question(number, 1, Prompts.SHORT, maxTokens).with(load),
            question(number, 2, Prompts.SHORT, maxTokens).with(load),
            question(number, 3, words, (maxTokens + 1) / 2)),
        shape == Shape.QUEUED ? gap(words) : Duration.ZERO,
        shape == Shape.LATE);
  }

  /** The step budget is not announced, and a prompt must be several budgets long. */
  private int words(int step) {
    return switch (step) {
      case 0 -> longest.words();
      case 1 -> Math.min(3 * plannedWords, longest.words() * 3 / 4);
      default -> Math.min(plannedWords, longest.words() / 2);
    };
  }

  /** Three such pauses end well within the first request's prefill. */
  private Duration gap(int words) {
    Duration gap = longest.prefill().multipliedBy(words).dividedBy(24L * longest.words());
    return gap.compareTo(MAX_GAP) < 0 ? gap : MAX_GAP;
  }

  private Map<String, Object> load(List<String> settings) {
    Map<String, Object> fields =
        new HashMap<>(settings.contains(Neighbour.SCHEMA) ? Map.of() : lasting);
    neighbours.stream()
        .filter(n -> settings.contains(n.setting()))
        .forEach(n -> fields.putAll(n.fields()));
    fields.putAll(Neighbour.HOT.fields());
    return fields;
  }

  private Question question(int number, int place, int words, int tokens) {
    return Question.greedy(
            prompts.prompt("wave", 4 * number + place, words), Math.min(tokens, maxTokens))
        .with(neutral);
  }
}
