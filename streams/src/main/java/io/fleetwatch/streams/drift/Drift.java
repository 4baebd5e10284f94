package io.fleetwatch.streams.drift;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How two servers' answers compare. Distances are root mean squares of logprobs, in nats.
 *
 * @param cause the likely one, if they differ
 * @param distance between the two, beyond the noise of both
 * @param resolution the least distance that so many answers, with this noise, are likely to show
 * @param noise between the second server's own answers in different batches
 * @param referenceNoise the same for the first
 * @param promptTokenChange how many more tokens the second counts in a prompt, on average
 * @param prompts how many both answered twice
 */
public record Drift(
    Finding finding,
    @Nullable Cause cause,
    double distance,
    double resolution,
    double noise,
    double referenceNoise,
    double promptTokenChange,
    int prompts) {

  public enum Finding {
    SAME,
    DIFFERENT,
    /** Too few prompts were answered, with lists that can be compared. */
    TOO_FEW,
    /** The noise could hide a real difference, or only a few prompts show one. */
    UNCLEAR
  }

  public enum Cause {
    TEMPLATE("another chat template or tokenizer"),
    QUANTISATION("another quantisation, or a small change to the weights or the template's words"),
    WEIGHTS("other weights, or a template with other words"),
    UNSTABLE("a fault in batching or the KV cache, since the answers change with the batch");

    private final String phrase;

    Cause(String phrase) {
      this.phrase = phrase;
    }

    public String phrase() {
      return phrase;
    }

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
