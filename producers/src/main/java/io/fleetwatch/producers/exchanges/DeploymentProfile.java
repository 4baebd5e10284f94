package io.fleetwatch.producers.exchanges;

import io.fleetwatch.schemas.tokens.LogprobKind;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What must be known of a deployment to read its exchanges.
 *
 * @param defaults what the server applies when a request is silent, as request fields with plain
 *     JSON values; null until somebody declares them, and empty for none
 * @param logprobs what the server reports, if not what its engine usually does
 * @param harmless request fields that have no effect on sampling
 */
public record DeploymentProfile(
    String name,
    Engine engine,
    @Nullable Map<String, Object> defaults,
    @Nullable LogprobKind logprobs,
    Set<String> harmless,
    TextPolicy tokenText) {

  /** The deployment of an exchange that names none. */
  public static final String DEFAULT_NAME = "default";

  public DeploymentProfile {
    defaults = defaults == null ? null : Map.copyOf(defaults);
    harmless = Set.copyOf(harmless);
  }

  /** A deployment that declares nothing but its engine. */
  public static DeploymentProfile of(String name, Engine engine) {
    return new DeploymentProfile(name, engine, null, null, Set.of(), TextPolicy.DISPUTED);
  }

  /** The request fields that some engine documents, and so can stand among {@code defaults}. */
  public static Set<String> knownFields() {
    return RequestFields.KNOWN;
  }

  public DeploymentProfile withEngine(Engine engine) {
    return new DeploymentProfile(name, engine, defaults, logprobs, harmless, tokenText);
  }

  public DeploymentProfile withDefaults(@Nullable Map<String, Object> defaults) {
    return new DeploymentProfile(name, engine, defaults, logprobs, harmless, tokenText);
  }

  public DeploymentProfile withLogprobs(@Nullable LogprobKind logprobs) {
    return new DeploymentProfile(name, engine, defaults, logprobs, harmless, tokenText);
  }

  public DeploymentProfile withHarmless(Set<String> harmless) {
    return new DeploymentProfile(name, engine, defaults, logprobs, harmless, tokenText);
  }

  public DeploymentProfile withTokenText(TextPolicy tokenText) {
    return new DeploymentProfile(name, engine, defaults, logprobs, harmless, tokenText);
  }
}
