package io.fleetwatch.producers.exchanges;

import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.OverBudgetException;
import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenCheck;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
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
      @Nullable String customId,
      String deployment,
      @Nullable Instant time,
      @Nullable Instant endedAt,
      @Nullable String replica,
      @Nullable String runId,
      @Nullable Engine engine,
      @Nullable LogprobKind logprobs,
      @Nullable Map<String, Object> defaults) {}

  private final Labels labels;
  private final ExchangeRequest request;
  private final RecordedResponse response;
  private final Lease memory;

  Exchange(Labels labels, ExchangeRequest request, RecordedResponse response, Lease memory) {
    this.memory = memory;
    this.labels = labels;
    this.request = request;
    this.response = response;
  }

  /** The recorded id, or else a hash of the content. */
  public String id() {
    return labels.id();
  }

  /** What its sender calls it: a batch line's {@code custom_id}, which other jobs may use too. */
  public String name() {
    return labels.customId() == null ? id() : Json.shortened(labels.customId(), MAX_NAME);
  }

  public String deployment() {
    return labels.deployment();
  }

  public Optional<Instant> time() {
    return Optional.ofNullable(labels.time());
  }

  private Instant end(Instant now) {
    return labels.endedAt() != null ? labels.endedAt() : time().orElse(now);
  }

  /**
   * Makes the exchange's records, of which there is at least one.
   *
   * @param profiles gives a deployment's profile by name, which the exchange may then override
   * @param now the time of an exchange that has none
   * @return what could not be read of the response, if anything
   * @throws OverBudgetException if other work has the memory, so that a later try may succeed
   */
  public Optional<String> read(
      Function<String, DeploymentProfile> profiles,
      Origin origin,
      Instant now,
      Consumer<TokenBatch> out) {
    DeploymentProfile profile = profiles.apply(deployment());
    profile = labels.engine() == null ? profile : profile.withEngine(labels.engine());
    profile = labels.defaults() == null ? profile : profile.withDefaults(labels.defaults());
    profile = labels.logprobs() == null ? profile : profile.withLogprobs(labels.logprobs());
    Instant end = end(now);
    Instant time = time().orElse(end);
    ExchangeContext context =
        new ExchangeContext(origin, id(), time, labels.replica(), labels.runId(), false, false);
    try (Lease reading = memory.part()) {
      ExchangeReader reader =
          new ExchangeReader(profile, request, context, InstantSource.fixed(end), out, reading);
      try {
        response.feedTo(reader);
        reader.end();
      } catch (OverBudgetException e) {
        if (e.fitsAlone()) {
          throw e;
        }
        reader.noteFault(String.valueOf(e.getMessage()));
        reader.end();
      }
      return reader.fault();
    }
  }

  /**
   * The same, for records that go to Kafka: {@code out} gets all of them or none.
   *
   * @throws UnreadableException if the audit would make a dead letter of one
   */
  public Optional<String> publish(
      Function<String, DeploymentProfile> profiles,
      Origin origin,
      Instant now,
      Consumer<TokenBatch> out)
      throws UnreadableException {
    Optional<String> future = TokenCheck.future(end(now), now);
    if (future.isPresent()) {
      throw new UnreadableException(future.get() + "; check the sender's clock and time zone");
    }
    List<TokenBatch> records = new ArrayList<>();
    try (Tab held = new Tab(memory)) {
      Optional<String> unread =
          read(
              profiles,
              origin,
              now,
              batch -> {
                records.add(batch);
                held.add(HeapSize.of(batch));
              });
      held.settle();
      for (TokenBatch batch : records) {
        Optional<String> fault = TokenCheck.fault(batch);
        if (fault.isPresent()) {
          throw new UnreadableException(fault.get());
        }
      }
      records.forEach(out);
      return unread;
    } catch (OverBudgetException e) {
      if (e.fitsAlone()) {
        throw e;
      }
      throw new UnreadableException(String.valueOf(e.getMessage()));
    }
  }
}
