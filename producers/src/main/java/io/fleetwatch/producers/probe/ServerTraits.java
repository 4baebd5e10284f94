package io.fleetwatch.producers.probe;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a probe learned, beyond the verdicts on its tokens.
 *
 * @param hiddenDefaults penalties that the server applies when a request is silent
 * @param defaultsKnown whether every greedy request sent alone was clean or was explained by those
 * @param repeatsDeviation whether a greedy request sent alone missed the best token in the same way
 *     twice, though no penalty that we can name explains it
 * @param oneAlternativeBlind whether a list of one holds the emitted token rather than the best
 * @param promptTokens the length of the long prompts, as the server counted it if it did
 * @param promptsShortened whether the server refused prompts of the planned length
 * @param greedy greedy requests answered beside sampled ones
 * @param sampled sampled requests answered
 * @param failed requests that should have been answered and were not
 * @param firstFailure why the first of those failed
 * @param outOfTime whether the time limit ended the probe
 * @param nanRefusal the first error with which the server said that it had computed NaN
 */
public record ServerTraits(
    List<HiddenDefault> hiddenDefaults,
    boolean defaultsKnown,
    boolean repeatsDeviation,
    boolean oneAlternativeBlind,
    int promptTokens,
    boolean promptsShortened,
    int greedy,
    int sampled,
    int failed,
    @Nullable String firstFailure,
    boolean outOfTime,
    @Nullable String nanRefusal,
    SamplerTraits sampler,
    WaveOutcome waves) {

  /**
   * What sampled requests showed.
   *
   * @param withheld whether none was sent, for fear of crashing the engine
   * @param ignored settings that the server takes and does not apply, even to a request alone
   * @param refused settings that it does not take
   * @param truncation its truncation defaults, or null if they are not known
   * @param hotReplies hot replies that were long enough to show a loop
   * @param loops how many of those ended in one
   */
  public record SamplerTraits(
      boolean withheld,
      List<String> ignored,
      List<String> refused,
      @Nullable List<HiddenDefault> truncation,
      int hotReplies,
      int loops) {}

  /**
   * What came of the waves.
   *
   * @param answered waves in which every request was answered
   * @param longestTokens the longest prompt in them
   * @param leak null if there was no violation beside neighbours, or it could not be repeated
   */
  public record WaveOutcome(int answered, int longestTokens, @Nullable Leak leak) {}

  /** {@code value} is null if no value that we tried gave the same tokens as silence. */
  public record HiddenDefault(String field, @Nullable Number value) {}
}
