package io.fleetwatch.producers.aws;

import io.fleetwatch.producers.failures.ExplainedException;
import io.fleetwatch.producers.failures.FailureReason;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.sts.model.StsException;

/** A failed call to AWS, told in terms of the IAM action that it was and of what to do next. */
public final class AwsCallException extends ExplainedException {
  private static final long serialVersionUID = 1L;

  public AwsCallException(
      String action, FailureReason reason, String detail, @Nullable Throwable cause) {
    super(reason, advice(action, reason) + " (" + detail + ")", cause);
  }

  /** Makes a call that needs the given IAM action, such as {@code ecs:DescribeServices}. */
  public static <T> T calling(String action, Supplier<T> call) {
    try {
      return call.get();
    } catch (SdkException e) {
      String failed = e instanceof StsException ? "sts:AssumeRole" : action;
      throw new AwsCallException(failed, AwsFailure.of(e), detail(e), e);
    }
  }

  /** Whether AWS understood the request and found fault with it, so that a retry is futile. */
  public boolean badRequest() {
    return reason() == FailureReason.OTHER
        && getCause() instanceof AwsServiceException refusal
        && refusal.statusCode() / 100 == 4;
  }

  private static String advice(String action, FailureReason reason) {
    return switch (reason) {
      case DENIED -> "The permission " + action + " is missing";
      case CREDENTIALS -> "AWS credentials are missing, wrong or expired, so " + action + " failed";
      case THROTTLED -> "AWS throttled " + action;
      case KAFKA, OTHER -> action + " failed";
    };
  }

  private static String detail(SdkException e) {
    if (e instanceof AwsServiceException refusal
        && refusal.awsErrorDetails() != null
        && refusal.awsErrorDetails().errorCode() != null) {
      String code = refusal.awsErrorDetails().errorCode();
      // A complaint about a signature quotes the signed request, session token included.
      return AwsFailure.of(e) == FailureReason.CREDENTIALS
          ? code
          : code + ": " + refusal.awsErrorDetails().errorMessage();
    }
    return AwsFailure.of(e) == FailureReason.CREDENTIALS
        ? "the SDK's default chain found none"
        : String.valueOf(e.getMessage());
  }
}
