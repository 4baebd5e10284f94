package io.fleetwatch.producers.tap;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** One tap's meters, all labelled with its deployment. */
final class TapMetrics {
  /** How a request ended. */
  enum Outcome {
    RELAYED,
    CLIENT_LEFT,
    UPSTREAM_FAILED
  }

  /** Why a generation request was relayed but not, or not wholly, read. */
  enum Unread {
    TOO_LARGE,
    ENCODING,
    MALFORMED,
    UNRECOGNISED
  }

  /** Why a record never reached Kafka. */
  enum Dropped {
    QUEUE_FULL,
    PUBLISH_FAILED,
    SHUTDOWN
  }

  /** What became of a request that was drawn for injection and could take it. */
  enum Injected {
    ACCEPTED,
    RETRIED_WITHOUT,
    AT_CAP
  }

  /** How the server failed a request that had logprobs injected. */
  enum Failure {
    /** An error, and the request was then served as it came. NaN logprobs do this to vLLM. */
    ONLY_WITH_LOGPROBS,
    /** A 5xx, and the request was not served as it came either. */
    ALSO_WITHOUT,
    /** An error event or a broken connection, which reached the client. */
    NOT_RETRIED
  }

  private final MeterRegistry registry;
  private final String deployment;
  private final Map<Outcome, Counter> requests;
  private final Map<Unread, Counter> unread;
  private final Map<Injected, Counter> injections;
  private final Map<Failure, Counter> failures;
  private final Map<Dropped, Counter> droppedRecords;
  private final Map<Dropped, Counter> droppedTokens;
  private final Counter publishedTokens;

  TapMetrics(MeterRegistry registry, String deployment) {
    this.registry = registry;
    this.deployment = deployment;
    requests = counters("requests", "Requests that have ended", "outcome", Outcome.class);
    unread =
        counters(
            "unread.exchanges",
            "Exchanges relayed but not audited; unrecognised is JSON in no known shape",
            "reason",
            Unread.class);
    injections = counters("injections", "Requests drawn for injection", "outcome", Injected.class);
    failures =
        counters(
            "injection.failures",
            "Injected requests that failed: only_with_logprobs (suspect NaN logits), with a 5xx"
                + " also_without them, or in mid-reply and so not_retried",
            "kind",
            Failure.class);
    droppedRecords = counters("dropped.records", "Token records lost", "reason", Dropped.class);
    droppedTokens = counters("dropped.tokens", "Tokens in lost records", "reason", Dropped.class);
    publishedTokens =
        counter("published.tokens", "Tokens, reported or not, in records that Kafka acknowledged")
            .register(registry);
  }

  void count(Outcome outcome) {
    increment(requests, outcome, 1);
  }

  void count(Unread reason) {
    increment(unread, reason, 1);
  }

  void count(Injected outcome) {
    increment(injections, outcome, 1);
  }

  void count(Failure kind) {
    increment(failures, kind, 1);
  }

  void dropped(Dropped reason, int tokens) {
    increment(droppedRecords, reason, 1);
    increment(droppedTokens, reason, tokens);
  }

  void published(int tokens) {
    publishedTokens.increment(tokens);
  }

  void gauge(String name, String description, Supplier<Number> value) {
    Gauge.builder("fleetwatch.tap." + name, value)
        .description(description)
        .tag("deployment", deployment)
        .register(registry);
  }

  private Counter.Builder counter(String name, String description) {
    return Counter.builder("fleetwatch.tap." + name)
        .description(description)
        .tag("deployment", deployment);
  }

  private <E extends Enum<E>> Map<E, Counter> counters(
      String name, String description, String label, Class<E> values) {
    Map<E, Counter> counters = new EnumMap<>(values);
    for (E value : values.getEnumConstants()) {
      String word = value.name().toLowerCase(Locale.ROOT);
      counters.put(value, counter(name, description).tag(label, word).register(registry));
    }
    return counters;
  }

  private static <E> void increment(Map<E, Counter> counters, E key, int amount) {
    Objects.requireNonNull(counters.get(key)).increment(amount);
  }
}
