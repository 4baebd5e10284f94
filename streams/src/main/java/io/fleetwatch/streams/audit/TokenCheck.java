package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.streams.plumbing.Rejection;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds what makes no sense in a token record, before it can reach any state. */
final class TokenCheck {
  private static final int MAX_NAME = 512;
  private static final int MAX_POSITION = 1 << 30;

  /** Generous, because a producer with a fast clock should not lose its findings. */
  private static final Duration MAX_AHEAD = Duration.ofHours(1);

  private TokenCheck() {}

  static Optional<Rejection> of(TokenBatch batch, Instant received) {
    if (batch.getTime().isAfter(received.plus(MAX_AHEAD))) {
      return Optional.of(
          new Rejection(
              Rejection.Reason.FUTURE,
              "time is %s, over an hour after the broker received it at %s"
                  .formatted(batch.getTime(), received)));
    }
    String fault = names(batch);
    fault = fault != null ? fault : numbers(batch);
    fault = fault != null ? fault : settings(batch.getSampling());
    return (fault != null ? Optional.of(fault) : TokenColumns.fault(batch)).map(Rejection::invalid);
  }

  private static @Nullable String names(TokenBatch batch) {
    if (batch.getDeployment().isEmpty() || batch.getExchangeId().isEmpty()) {
      return (batch.getDeployment().isEmpty() ? "deployment" : "exchange_id") + " is empty";
    }
    String fault = name("deployment", batch.getDeployment());
    fault = fault != null ? fault : name("exchange_id", batch.getExchangeId());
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
    return fault != null ? fault : count("unreported", batch.getUnreported());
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
