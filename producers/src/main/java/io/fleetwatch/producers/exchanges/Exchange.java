package io.fleetwatch.producers.exchanges;

import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A finished request and its response, as a file or a POST recorded them. */
public final class Exchange {
  /** The most characters in an id, or in the name of a deployment, replica or run. */
  public static final int MAX_NAME = 200;

  /** What the recording says about the exchange. Only the id and deployment always have a value. */
  record Labels(
      String id,
      String deployment,
      @Nullable Instant time,
      @Nullable String replica,
      @Nullable String runId,
      @Nullable Engine engine,
      @Nullable Map<String, Object> defaults) {}

  private final Labels labels;
  private final ExchangeRequest request;
  private final byte[] response;

  Exchange(Labels labels, ExchangeRequest request, byte[] response) {
    this.labels = labels;
    this.request = request;
    this.response = response;
  }

  /** The recorded id, or else a hash of the content. */
  public String id() {
    return labels.id();
  }

  public String deployment() {
    return labels.deployment();
  }

  public Optional<Instant> time() {
    return Optional.ofNullable(labels.time());
  }

  /**
   * Makes the exchange's records, of which there is at least one.
   *
   * @param profiles gives a deployment's profile by name, which the exchange may then override
   * @param now the time of an exchange that has none
   * @return what could not be read of the response, if anything
   */
  public Optional<String> read(
      Function<String, DeploymentProfile> profiles,
      Origin origin,
      Instant now,
      Consumer<TokenBatch> out) {
    DeploymentProfile profile = profiles.apply(deployment());
    profile = labels.engine() == null ? profile : profile.withEngine(labels.engine());
    profile = labels.defaults() == null ? profile : profile.withDefaults(labels.defaults());
    Instant time = time().orElse(now);
    ExchangeContext context =
        new ExchangeContext(origin, id(), time, labels.replica(), labels.runId(), false, false);
    ExchangeReader reader =
        new ExchangeReader(profile, request, context, InstantSource.fixed(time), out);
    reader.feed(response);
    reader.end();
    return reader.fault();
  }
}
