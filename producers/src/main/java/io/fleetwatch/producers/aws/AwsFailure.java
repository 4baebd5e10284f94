package io.fleetwatch.producers.aws;

import java.util.Set;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;

/** Why a call to AWS failed, in the terms that decide what to do about it. */
public enum AwsFailure {
  THROTTLED,
  /** There are no credentials, or AWS no longer takes them. */
  CREDENTIALS,
  /** The credentials are good and lack a permission. */
  DENIED,
  OTHER;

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

  public static AwsFailure of(Throwable failure) {
    if (failure instanceof AwsServiceException refusal) {
      String code =
          refusal.awsErrorDetails() == null
              ? ""
              : String.valueOf(refusal.awsErrorDetails().errorCode());
      if (refusal.isThrottlingException()) {
        return THROTTLED;
      }
      if (BAD_CREDENTIALS.contains(code)) {
        return CREDENTIALS;
      }
      return code.startsWith("AccessDenied") || refusal.statusCode() == 403 ? DENIED : OTHER;
    }
    // The SDK has no type for an empty chain.
    return failure instanceof SdkClientException
            && String.valueOf(failure.getMessage()).startsWith("Unable to load credentials")
        ? CREDENTIALS
        : OTHER;
  }
}
