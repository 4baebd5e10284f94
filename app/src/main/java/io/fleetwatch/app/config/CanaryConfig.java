package io.fleetwatch.app.config;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.probe.Destination;
import io.fleetwatch.producers.probe.HttpTarget;
import io.fleetwatch.producers.probe.Plan;
import io.fleetwatch.producers.probe.SageMakerTarget;
import io.fleetwatch.streams.drift.DriftRule;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A deployment's {@code canary} block.
 *
 * @param destination what to probe, given the top-level {@code aws} block
 */
public record CanaryConfig(
    Function<AwsAccess, Destination> destination,
    Plan plan,
    Duration every,
    boolean compareReplicas,
    DriftRule driftRule) {
  private static final List<String> URL_KEYS =
      List.of("api_key", "ca_file", "replica_header", "each_address");
  private static final List<String> SAGEMAKER_KEYS =
      List.of("variant", "inference_component", "region", "role_arn", "external_id");

  static Optional<CanaryConfig> read(Section canary) {
    Optional<Destination> url = url(canary);
    Optional<SageMakerTarget.Endpoint> endpoint = endpoint(canary);
    AwsConfig aws = AwsConfig.read(canary);
    if (canary.has("url") && canary.has("urls")) {
      canary.problem("urls", "stands in place of url, so give only one of them");
    }
    boolean byUrl = canary.has("url") || canary.has("urls");
    if (byUrl == canary.has("sagemaker_endpoint")) {
      canary.problem("url", "or sagemaker_endpoint is required, but not both");
    } else {
      (byUrl ? SAGEMAKER_KEYS : URL_KEYS)
          .stream()
              .filter(canary::has)
              .forEach(
                  key ->
                      canary.problem(
                          key, "has no effect without " + (byUrl ? "sagemaker_endpoint" : "url")));
    }
    // Lighter than the command's load, since it runs beside real traffic for ever.
    Plan plan =
        new Plan(
            canary.string("model").orElse(null),
            canary.integer("quiet_requests", 0, Plan.MAX_REQUESTS).orElse(2),
            canary.integer("requests", 1, Plan.MAX_REQUESTS).orElse(16),
            canary.integer("concurrency", 2, Plan.MAX_CONCURRENCY).orElse(4),
            canary
                .integer("prompt_tokens", 1, Plan.MAX_PROMPT_TOKENS)
                .orElse(Plan.DEFAULT_PROMPT_TOKENS),
            canary.integer("max_tokens", 1, Plan.MAX_TOKENS).orElse(64),
            canary.duration("time_limit").orElse(Duration.ofMinutes(2)),
            0,
            // Other clients' requests would heal what a wave provokes.
            new Plan.Depth(
                canary.integer("waves", 0, Plan.MAX_WAVES).orElse(0),
                false,
                canary.flag("allow_sampled", false)));
    Duration every = canary.duration("every").orElse(Duration.ofMinutes(5));
    boolean compare = canary.flag("compare_replicas", true);
    DriftRule rule =
        new DriftRule(
            canary
                .number("least_effect", DriftRule.MIN_LEAST_EFFECT, DriftRule.MAX_LEAST_EFFECT)
                .orElse(DriftRule.DEFAULT_LEAST_EFFECT));
    return url.<Function<AwsAccess, Destination>>map(destination -> unused -> destination)
        .or(() -> endpoint.map(named -> top -> new Destination.SageMaker(named, aws.over(top))))
        .map(destination -> new CanaryConfig(destination, plan, every, compare, rule));
  }

  /** A server's URL. Its message never repeats the text, which may hold a secret. */
  public static URI serverUrl(String text) {
    URI url = Section.url(text);
    if (url.getRawUserInfo() != null || url.getPort() > 65_535) {
      throw new IllegalArgumentException(
          "must have a valid port, and no user or password; give an API key instead");
    }
    return url;
  }

  /** A key as a header can carry it, without the line break that a file or a shell leaves. */
  public static String apiKey(String text) {
    if (!text.strip().matches("\\p{Graph}+")) {
      throw new IllegalArgumentException("must be one word of printable ASCII");
    }
    return text.strip();
  }

  private static Optional<Destination> url(Section canary) {
    String apiKey = canary.optional("api_key", CanaryConfig::apiKey).orElse(null);
    Path caFile = canary.optional("ca_file", TapConfig::certificates).orElse(null);
    String replicaHeader = canary.optional("replica_header", TapConfig::headerName).orElse(null);
    boolean eachAddress = canary.flag("each_address", false);
    List<HttpTarget.Access> servers =
        Stream.concat(
                canary.optional("url", CanaryConfig::serverUrl).stream(),
                canary.list("urls", CanaryConfig::serverUrl).stream())
            .map(url -> new HttpTarget.Access(url, apiKey, caFile, replicaHeader))
            .toList();
    if (canary.json("urls").filter(urls -> urls.isArray() && urls.isEmpty()).isPresent()
        || servers.stream().map(HttpTarget.Access::chat).distinct().count() > 1) {
      canary.problem(
          "urls",
          "must list at least one URL, and all must have the same route, chat or completions");
    }
    return servers.isEmpty()
        ? Optional.empty()
        : Optional.of(new Destination.Urls(servers, eachAddress));
  }

  private static Optional<SageMakerTarget.Endpoint> endpoint(Section canary) {
    String variant = canary.string("variant").orElse(null);
    String component = canary.string("inference_component").orElse(null);
    return canary
        .string("sagemaker_endpoint")
        .map(name -> new SageMakerTarget.Endpoint(name, variant, component));
  }
}
