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
    boolean outOfTime) {

  /** {@code value} is null if no value that we tried gave the same tokens as silence. */
  public record HiddenDefault(String field, @Nullable Double value) {}
}
