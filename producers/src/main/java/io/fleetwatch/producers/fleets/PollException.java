package io.fleetwatch.producers.fleets;

import io.fleetwatch.producers.aws.AwsCallException;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A poll that failed for a reason which its message explains to an operator. */
public final class PollException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The {@code reason} label of the failure counter. */
  public enum Reason {
    THROTTLED,
    CREDENTIALS,
    DENIED,
    /** What was read could not be published. */
    KAFKA,
    OTHER;

    public static Reason of(Throwable failure) {
      if (failure instanceof AwsCallException call) {
        return switch (call.failure()) {
          case THROTTLED -> THROTTLED;
          case CREDENTIALS -> CREDENTIALS;
          case DENIED -> DENIED;
          case OTHER -> OTHER;
        };
      }
      return failure instanceof PollException poll ? poll.reason : OTHER;
    }
  }

  private final Reason reason;

  public PollException(String message) {
    this(Reason.OTHER, message, null);
  }

  public PollException(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** Does some reading, and names its subject in any failure. */
  public static <T> T about(String subject, Supplier<T> read) {
    try {
      return read.get();
    } catch (RuntimeException e) {
      throw new PollException(Reason.of(e), "Can't read " + subject + ": " + describe(e), e);
    }
  }

  /** A failure in one line; one that nobody foresaw keeps its type. */
  public static String describe(Throwable failure) {
    boolean foreseen = failure instanceof PollException || failure instanceof AwsCallException;
    String text = foreseen ? Objects.toString(failure.getMessage()) : failure.toString();
    return text.replaceAll("\\p{Cc}+", " ");
  }
}
