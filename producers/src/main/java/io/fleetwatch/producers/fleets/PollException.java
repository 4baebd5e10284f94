package io.fleetwatch.producers.fleets;

import io.fleetwatch.producers.failures.ExplainedException;
import io.fleetwatch.producers.failures.FailureReason;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A poll that failed for a reason which its message explains to an operator. */
public final class PollException extends ExplainedException {
  private static final long serialVersionUID = 1L;

  public PollException(String message) {
    this(FailureReason.OTHER, message, null);
  }

  public PollException(FailureReason reason, String message, @Nullable Throwable cause) {
    super(reason, message, cause);
  }

  /** Does some reading, and names its subject in any failure. */
  public static <T> T about(String subject, Supplier<T> read) {
    try {
      return read.get();
    } catch (RuntimeException e) {
      throw new PollException(FailureReason.of(e), "Can't read " + subject + ": " + describe(e), e);
    }
  }

  /** A failure in one line; one that nobody foresaw keeps its type. */
  public static String describe(Throwable failure) {
    boolean foreseen = failure instanceof ExplainedException;
    String text = foreseen ? Objects.toString(failure.getMessage()) : failure.toString();
    return text.replaceAll("\\p{Cc}+", " ");
  }
}
