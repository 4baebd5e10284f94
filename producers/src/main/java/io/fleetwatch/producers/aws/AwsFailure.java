package io.fleetwatch.producers.aws;

import io.fleetwatch.producers.failures.FailureReason;
import java.util.Set;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;

/** Tells from what the SDK throws why a call to AWS failed. */
final class AwsFailure {
  private static final Set<String> BAD_CREDENTIALS =
      Set.of(
          "ExpiredToken",
          "ExpiredTokenException",
          "InvalidAccessKeyId",
          "InvalidClientTokenId",
          "InvalidSignatureException",
          "InvalidToken",
          "RequestExpired",
          "SignatureDoesNotMatch",
          "TokenRefreshRequired",
          "UnrecognizedClientException");

  private AwsFailure() {}

  static FailureReason of(Throwable failure) {
    if (failure instanceof AwsServiceException refusal) {
      String code =
          refusal.awsErrorDetails() == null
              ? ""
              : String.valueOf(refusal.awsErrorDetails().errorCode());
      if (refusal.isThrottlingException()) {
        return FailureReason.THROTTLED;
      }
      if (BAD_CREDENTIALS.contains(code)) {
        return FailureReason.CREDENTIALS;
      }
      return code.startsWith("AccessDenied") || refusal.statusCode() == 403
          ? FailureReason.DENIED
          : FailureReason.OTHER;
    }
    // The SDK has no type for an empty chain.
    return failure instanceof SdkClientException
            && String.valueOf(failure.getMessage()).startsWith("Unable to load credentials")
        ? FailureReason.CREDENTIALS
        : FailureReason.OTHER;
  }
}
