package io.fleetwatch.app.config;

import io.fleetwatch.producers.aws.AwsAccess;
import java.net.URI;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;

/** The keys with which one entry departs from the top-level {@code aws} block. */
public record AwsConfig(
    Optional<String> region, Optional<String> roleArn, Optional<String> externalId) {

  /** The top-level block. */
  static AwsAccess defaults(Section aws) {
    Optional<URI> endpoint = aws.optional("endpoint", Section::url);
    Optional<Secret> id = aws.secret("access_key_id");
    Optional<Secret> secret = aws.secret("secret_access_key");
    if (aws.has("access_key_id") != aws.has("secret_access_key")) {
      aws.problem("access_key_id", "goes together with secret_access_key; give both or neither");
    }
    AwsBasicCredentials credentials =
        id.flatMap(i -> secret.map(s -> AwsBasicCredentials.create(i.reveal(), s.reveal())))
            .orElse(null);
    return read(aws).over(new AwsAccess(null, null, null, endpoint.orElse(null), credentials));
  }

  static AwsConfig read(Section entry) {
    if (entry.has("external_id") && !entry.has("role_arn")) {
      entry.problem("external_id", "has no effect without role_arn beside it");
    }
    return new AwsConfig(
        entry.optional(
            "region", t -> matching(t, "[a-z]+(-[a-z]+)+-\\d+", "a region such as us-east-1")),
        entry.optional(
            "role_arn",
            t ->
                matching(
                    t,
                    "arn:aws[a-z-]*:iam::\\d{12}:role/\\S+",
                    "a role's ARN, arn:aws:iam::ACCOUNT:role/NAME")),
        entry.string("external_id"));
  }

  public AwsAccess over(AwsAccess defaults) {
    AwsAccess inRegion = region.map(defaults::withRegion).orElse(defaults);
    return roleArn.map(arn -> inRegion.withRole(arn, externalId.orElse(null))).orElse(inRegion);
  }

  private static String matching(String text, String pattern, String what) {
    if (!text.matches(pattern)) {
      throw new IllegalArgumentException("must be " + what);
    }
    return text;
  }
}
