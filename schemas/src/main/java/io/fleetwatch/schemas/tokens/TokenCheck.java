package io.fleetwatch.schemas.tokens;

import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds what makes no sense in a token record. The audit makes a dead letter of such a record, and
 * a producer that can answer its caller refuses it first.
 */
public final class TokenCheck {
  private static final int MAX_NAME = 512;
  private static final int MAX_POSITION = 1 << 30;

  /** Generous, because a producer with a fast clock should not lose its findings. */
  private static final Duration MAX_AHEAD = Duration.ofHours(1);

  private TokenCheck() {}

  /** Why a record of this time can't be taken yet, if it can't. */
  public static Optional<String> future(Instant time, Instant received) {
    return time.isAfter(received.plus(MAX_AHEAD))
        ? Optional.of(
            "time %s is in the future, over an hour after it was received at %s"
                .formatted(time, received))
        : Optional.empty();
  }

  /** What else is wrong with a record, if anything. */
  public static Optional<String> fault(TokenBatch batch) {
    String fault = names(batch);
    fault = fault != null ? fault : numbers(batch);
    fault = fault != null ? fault : settings(batch.getSampling());
    return fault != null ? Optional.of(fault) : TokenColumns.fault(batch);
  }

  private static @Nullable String names(TokenBatch batch) {
    if (batch.getDeployment().isEmpty() || batch.getExchangeId().isEmpty()) {
      return (batch.getDeployment().isEmpty() ? "deployment" : "exchange_id") + " is empty";
    }
    String fault = name("deployment", batch.getDeployment());
    fault = fault != null ? fault : name("exchange_id", batch.getExchangeId());
    fault = fault != null ? fault : name("request_id", batch.getRequestId());
    fault = fault != null ? fault : name("replica", batch.getReplica());
    fault = fault != null ? fault : name("model", batch.getModel());
    fault = fault != null ? fault : name("fingerprint", batch.getFingerprint());
    return fault != null ? fault : name("run_id", batch.getRunId());
  }

  private static @Nullable String name(String field, @Nullable String value) {
    return value == null || value.length() <= MAX_NAME
        ? null
        : "%s has %d characters, over the limit of %d".formatted(field, value.length(), MAX_NAME);
  }

  private static @Nullable String numbers(TokenBatch batch) {
    if (batch.getTime().isBefore(Instant.EPOCH) || batch.getStartedAt().isBefore(Instant.EPOCH)) {
      return "time is %s and started_at %s; neither may be before 1970"
          .formatted(batch.getTime(), batch.getStartedAt());
    }
    String fault = count("choice", batch.getChoice());
    fault = fault != null ? fault : count("first_position", batch.getFirstPosition());
    String unreported = count("unreported", batch.getUnreported());
    return fault != null || unreported == null
        ? fault
        : unreported + "; check the response's count of tokens, such as usage.completion_tokens";
  }

  private static @Nullable String count(String field, int value) {
    return value >= 0 && value <= MAX_POSITION
        ? null
        : "%s is %d, outside 0 to %d".formatted(field, value, MAX_POSITION);
  }

  /** Odd settings are a client's right, but a negative share would accuse every token. */
  private static @Nullable String settings(Sampling sampling) {
    // Settings stay in memory for as long as their request is in flight.
    int characters = Objects.requireNonNullElse(sampling.getExcuse(), "").length();
    for (String penalty : sampling.getPenalties().keySet()) {
      characters += penalty.length();
    }
    if (characters > MAX_NAME) {
      return "sampling has %d characters of excuse and penalty names, over the limit of %d"
          .formatted(characters, MAX_NAME);
    }
    Double topP = sampling.getTopP();
    if (!sampling.getGreedy() && topP != null && topP < 0) {
      return "top_p is " + topP + ", which is negative";
    }
    return sampling.getBiasRange() >= 0
        ? null
        : "bias_range is " + sampling.getBiasRange() + ", which is not zero or more";
  }
}
