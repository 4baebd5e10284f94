package io.fleetwatch.app.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.exchanges.Exchange;
import io.fleetwatch.producers.exchanges.TextPolicy;
import io.fleetwatch.schemas.tokens.LogprobKind;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The keys of a deployment that say how its server samples and what may be published of it. */
public record ProfileConfig(DeploymentProfile profile) {
  private static final Pattern NUMERIC =
      Pattern.compile("temperature|top_k|top_p|min_p|min_tokens|[a-z]+_penalty");

  /** Every deployment's profile by name. One that isn't configured is any compatible server. */
  public static Function<String, DeploymentProfile> byName(Config config) {
    return name ->
        config
            .deployment(name)
            .map(deployment -> deployment.profile().profile())
            .orElseGet(() -> DeploymentProfile.of(name, Engine.OPENAI));
  }

  static ProfileConfig read(String name, Section deployment) {
    if (name.length() > Exchange.MAX_NAME) {
      deployment.problem("name", "must be at most " + Exchange.MAX_NAME + " characters long");
    }
    return new ProfileConfig(
        new DeploymentProfile(
            name,
            deployment.optional("engine", ProfileConfig::engine).orElse(Engine.OPENAI),
            deployment.json("defaults").map(given -> defaults(given, deployment)).orElse(null),
            deployment.choice("logprobs", LogprobKind.class).orElse(null),
            Set.copyOf(deployment.list("harmless", Section::text)),
            deployment.choice("token_text", TextPolicy.class).orElse(TextPolicy.DISPUTED)));
  }

  private static Engine engine(String text) {
    try {
      return Engine.named(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("must be one of " + Engine.choices(), e);
    }
  }

  /**
   * A misspelt default would leave the real one undeclared, while the deployment starts to page.
   */
  private static Map<String, Object> defaults(JsonNode given, Section deployment) {
    if (!given.isObject()) {
      deployment.problem("defaults", "must be a mapping of request fields, or {} for none");
    }
    Map<String, Object> defaults = new HashMap<>();
    for (Map.Entry<String, JsonNode> field : given.properties()) {
      String name = field.getKey();
      if (!DeploymentProfile.knownFields().contains(name)) {
        deployment.unknown(
            "defaults." + Quoting.key(name, field.getValue()),
            name,
            DeploymentProfile.knownFields());
      } else if (!NUMERIC.matcher(name).matches()) {
        defaults.put(name, field.getValue());
      } else {
        try {
          double value = new BigDecimal(field.getValue().asText()).doubleValue();
          defaults.put(name, DoubleNode.valueOf(value));
        } catch (NumberFormatException e) {
          deployment.problem(
              "defaults." + name, "must be a number" + Quoting.got("defaults", field.getValue()));
        }
      }
    }
    return defaults;
  }
}
