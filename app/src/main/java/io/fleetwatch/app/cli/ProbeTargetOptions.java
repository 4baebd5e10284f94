package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.CanaryConfig;
import io.fleetwatch.app.config.TapConfig;
import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.probe.Destination;
import io.fleetwatch.producers.probe.HttpTarget;
import io.fleetwatch.producers.probe.SageMakerTarget;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Says what {@code probe} is aimed at. */
final class ProbeTargetOptions {
  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "An OpenAI-compatible server: its origin, its API base, or its chat or completions route."
              + " Chat is used unless the URL ends in a bare /completions.")
  private @Nullable String url;

  @Option(
      names = "--each-address",
      description =
          "Probe every address behind the URL's name, one after another. TLS still verifies the name.")
  private boolean eachAddress;

  @Option(
      names = "--api-key-env",
      paramLabel = "NAME",
      description = "The environment variable that holds the server's API key.")
  private @Nullable String keyVariable;

  @Option(
      names = "--ca-file",
      paramLabel = "FILE",
      description = "PEM certificates to trust for an https:// URL.")
  private @Nullable String caFile;

  @Option(
      names = "--sagemaker-endpoint",
      paramLabel = "NAME",
      description =
          "A SageMaker endpoint, in place of --url. Its container must take OpenAI's chat shape."
              + " It needs sagemaker:InvokeEndpoint.")
  private @Nullable String endpoint;

  @Option(names = "--variant", paramLabel = "NAME", description = "One of its production variants.")
  private @Nullable String variant;

  @Option(
      names = "--inference-component",
      paramLabel = "NAME",
      description = "One of its inference components.")
  private @Nullable String component;

  @Option(
      names = "--region",
      paramLabel = "REGION",
      description = "Its region, if not the configuration's or the environment's.")
  private @Nullable String region;

  Destination destination(AwsAccess aws) {
    if (url != null && endpoint == null) {
      if (variant != null || component != null || region != null) {
        throw new UserError(
            "--variant, --inference-component and --region go with --sagemaker-endpoint, not --url.");
      }
      return new Destination.Urls(
          List.of(
              new HttpTarget.Access(
                  parse("--url", url, CanaryConfig::serverUrl),
                  keyVariable == null ? null : apiKey(keyVariable),
                  caFile == null ? null : parse("--ca-file", caFile, TapConfig::certificates),
                  null)),
          eachAddress);
    }
    if (endpoint != null && url == null) {
      if (eachAddress || keyVariable != null || caFile != null) {
        throw new UserError(
            "--each-address, --api-key-env and --ca-file go with --url, not --sagemaker-endpoint.");
      }
      return new Destination.SageMaker(
          new SageMakerTarget.Endpoint(endpoint, variant, component),
          region == null ? aws : aws.withRegion(region));
    }
    throw new UserError("Give either --url or --sagemaker-endpoint.");
  }

  private static String apiKey(String variable) {
    String key = System.getenv(variable);
    if (key == null) {
      // Not repeated, in case the key itself was given.
      throw new UserError(
          "--api-key-env takes the name of an environment variable, and that one is not set.");
    }
    return parse("The API key", key, CanaryConfig::apiKey);
  }

  private static <T> T parse(String what, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new UserError(what + " " + e.getMessage() + ".", e);
    }
  }
}
