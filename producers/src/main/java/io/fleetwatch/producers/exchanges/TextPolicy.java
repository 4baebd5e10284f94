package io.fleetwatch.producers.exchanges;

/** Which tokens' text is published: a deployment's {@code token_text}. */
public enum TextPolicy {
  /** Only where a greedy request's token is not the best listed, and nothing excuses that. */
  DISPUTED,
  ALL,
  NONE
}
