package io.fleetwatch.streams.drift;

import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.schemas.drift.FixedAnswer;
import io.fleetwatch.streams.drift.Drift.Cause;
import io.fleetwatch.streams.drift.Drift.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether two servers compute the same thing. If they do, an answer is as far from the
 * other's answers as from its own server's, so only the excess over that counts. The excess must be
 * both large and consistent over the prompts.
 *
 * @param leastEffect the least distance that counts
 */
public record DriftRule(double leastEffect) {
  /** Above what another precision or 8-bit weights do to a model, and below 4-bit weights. */
  public static final double DEFAULT_LEAST_EFFECT = 0.1;

  public static final double MIN_LEAST_EFFECT = 0.001;
  public static final double MAX_LEAST_EFFECT = 3;

  /** No honest batching moves a server this far from itself. */
  public static final double UNSTABLE_NOISE = 0.6;

  public static final int LEAST_PROMPTS = 24;

  /**
   * If each prompt's sign is a coin's toss, the sum passes this with a chance under exp(-z²/2), or
   * 1 in 1,000.
   */
  private static final double LEAST_Z = 3.72;

  private static final double FAR_ABOVE = 3;

  /** Four bits change the values in a list, but leave more than this share of its tokens in it. */
  private static final double SHARED_BY_ONE_MODEL = 0.75;

  /** One server's two answers to a prompt. */
  private record Pair(FixedAnswer first, FixedAnswer second, double noise) {
    Pair(FixedAnswer first, FixedAnswer second) {
      this(first, second, AnswerGap.between(first, second));
    }

    /** Zero unless both agree, since some servers leave cached tokens out of their count. */
    int promptTokens() {
      return first.getPromptTokens() == second.getPromptTokens() ? first.getPromptTokens() : 0;
    }
  }

  /** Two servers' answers to a prompt. */
  private record Match(Pair reference, Pair other, double across) {
    Match(Pair a, Pair b) {
      this(
          a,
          b,
          (AnswerGap.between(a.first, b.first)
                  + AnswerGap.between(a.first, b.second)
                  + AnswerGap.between(a.second, b.first)
                  + AnswerGap.between(a.second, b.second))
              / 4);
    }

    /** {@code hidden} is noise that the two servers are known to have, and did not show. */
    double excess(double hidden) {
      return across - (reference.noise + other.noise) / 2 - hidden;
    }

    /** From -1 to 1, so that every prompt has a like vote. */
    double vote(double hidden) {
      return across == 0 ? 0 : excess(hidden) / (2 * across - excess(hidden));
    }

    int promptTokenChange() {
      return reference.promptTokens() > 0 && other.promptTokens() > 0
          ? other.promptTokens() - reference.promptTokens()
          : 0;
    }
  }

  public static boolean isLeastEffect(double value) {
    return value >= MIN_LEAST_EFFECT && value <= MAX_LEAST_EFFECT;
  }

  /** How far a server is from itself in other batches; empty if it answered too little. */
  public static OptionalDouble noise(AnswerSheet sheet) {
    List<Pair> pairs = List.copyOf(pairs(sheet).values());
    return pairs.size() < LEAST_PROMPTS
        ? OptionalDouble.empty()
        : OptionalDouble.of(Math.sqrt(mean(pairs, Pair::noise)));
  }

  public Drift compare(AnswerSheet reference, AnswerSheet other) {
    Map<Integer, Pair> theirs =
        reference.getPrompts().equals(other.getPrompts()) ? pairs(other) : Map.of();
    List<Match> matches = new ArrayList<>();
    pairs(reference)
        .forEach(
            (prompt, pair) -> {
              Pair answer = theirs.get(prompt);
              if (answer != null) {
                matches.add(new Match(pair, answer));
              }
            });
    int count = matches.size();
    if (count < LEAST_PROMPTS) {
      return new Drift(Finding.TOO_FEW, null, 0, 0, 0, 0, 0, count);
    }
    double hidden =
        (hiddenNoise(matches, Match::reference) + hiddenNoise(matches, Match::other)) / 2;
    double excess = mean(matches, match -> match.excess(hidden));
    double error =
        Math.sqrt(mean(matches, match -> Math.pow(match.excess(hidden) - excess, 2)) / (count - 1));
    double distance = Math.sqrt(Math.max(0, excess));
    double resolution = Math.sqrt(LEAST_Z * error);
    double referenceNoise = Math.sqrt(mean(matches, match -> match.reference.noise));
    double noise = Math.sqrt(mean(matches, match -> match.other.noise));
    boolean large = excess - 2 * error > leastEffect * leastEffect;
    Cause cause = cause(matches, large && isConsistent(matches, hidden), referenceNoise, noise);
    // A pass must rule out twice the least effect.
    boolean clear =
        distance * distance + 2 * error <= Math.pow(2 * leastEffect, 2)
            && Math.max(noise, referenceNoise) <= UNSTABLE_NOISE;
    Finding finding = cause != null ? Finding.DIFFERENT : clear ? Finding.SAME : Finding.UNCLEAR;
    return new Drift(
        finding,
        cause,
        distance,
        resolution,
        noise,
        referenceNoise,
        mean(matches, Match::promptTokenChange),
        count);
  }

  private static @Nullable Cause cause(
      List<Match> matches, boolean apart, double oneNoise, double otherNoise) {
    if (mean(matches, match -> match.promptTokenChange() == 0 ? 0 : 1) > 0.5) {
      return Cause.TEMPLATE;
    }
    if (Math.max(oneNoise, otherNoise)
        > Math.max(UNSTABLE_NOISE, FAR_ABOVE * Math.min(oneNoise, otherNoise))) {
      return Cause.UNSTABLE;
    }
    if (!apart) {
      return null;
    }
    double shared =
        mean(matches, match -> AnswerGap.shared(match.reference.first, match.other.first));
    return shared > SHARED_BY_ONE_MODEL ? Cause.QUANTISATION : Cause.WEIGHTS;
  }

  private static boolean isConsistent(List<Match> matches, double hidden) {
    double squares = mean(matches, match -> Math.pow(match.vote(hidden), 2));
    return mean(matches, match -> match.vote(hidden))
        > LEAST_Z * Math.sqrt(squares / matches.size());
  }

  /**
   * What a server's rounding adds to its distance from another, beyond the noise that it showed.
   */
  private static double hiddenNoise(List<Match> matches, Function<Match, Pair> side) {
    List<Pair> pairs = matches.stream().map(side).toList();
    return Math.max(0, mean(pairs, pair -> AnswerGap.rounding(pair.first) - pair.noise));
  }

  private static Map<Integer, Pair> pairs(AnswerSheet sheet) {
    Map<Integer, FixedAnswer> firsts = new TreeMap<>();
    Map<Integer, Pair> pairs = new TreeMap<>();
    for (FixedAnswer answer : sheet.getAnswers()) {
      FixedAnswer first =
          AnswerGap.isUsable(answer) ? firsts.putIfAbsent(answer.getPrompt(), answer) : null;
      if (first != null) {
        pairs.computeIfAbsent(answer.getPrompt(), prompt -> new Pair(first, answer));
      }
    }
    return pairs;
  }

  private static <T> double mean(List<T> items, ToDoubleFunction<T> value) {
    return items.stream().mapToDouble(value).sum() / items.size();
  }
}
