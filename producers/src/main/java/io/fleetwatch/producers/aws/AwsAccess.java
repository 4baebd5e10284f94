package io.fleetwatch.producers.aws;

import java.net.URI;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;

/**
 * How to reach one region of one account.
 *
 * @param region null for the region that the SDK finds in its environment
 * @param roleArn a role to assume, if any
 * @param externalId what that role's trust policy asks for, if anything
 * @param endpoint one address for every service in place of AWS's own, if any
 * @param credentials null for the SDK's default chain. With them and a region, neither the chain,
 *     the user's profile files nor the instance metadata service is consulted
 */
public record AwsAccess(
    @Nullable String region,
    @Nullable String roleArn,
    @Nullable String externalId,
    @Nullable URI endpoint,
    @Nullable AwsCredentials credentials) {

  /** The SDK's default credentials, in the given region or else the SDK's default one. */
  public static AwsAccess in(@Nullable String region) {
    return new AwsAccess(region, null, null, null, null);
  }

  /** A stand-in for AWS, reached with made-up credentials. */
  public static AwsAccess standIn(String region, URI endpoint) {
    return new AwsAccess(
        region, null, null, endpoint, AwsBasicCredentials.create("stand-in", "stand-in"));
  }

  public AwsAccess withRegion(@Nullable String other) {
    return new AwsAccess(other, roleArn, externalId, endpoint, credentials);
  }

  public AwsAccess withRole(@Nullable String arn, @Nullable String external) {
    return new AwsAccess(region, arn, external, endpoint, credentials);
  }

  /** The account that the role's ARN names, or empty without a role. */
  public String account() {
    String[] parts = roleArn == null ? new String[0] : roleArn.split(":", -1);
    return parts.length > 4 ? parts[4] : "";
  }

  @Override
  public String toString() {
    return (region == null ? "the default region" : region)
        + (roleArn == null ? "" : " as " + roleArn);
  }
}
