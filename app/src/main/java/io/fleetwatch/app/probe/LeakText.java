package io.fleetwatch.app.probe;

import static java.util.stream.Collectors.joining;

import io.fleetwatch.producers.probe.Leak;
import java.util.Set;

/**
 * Says what a leak's experiments showed. Requests are numbered from 1, in the order they are sent.
 */
final class LeakText {
  /** Their values are too long for a sentence. */
  private static final Set<String> BULKY =
      Set.of("response_format", "allowed_token_ids", "logit_bias");

  private LeakText() {}

  static String of(Leak leak) {
    int size = leak.wave().questions().size();
    String victim =
        (leak.wave().questions().get(leak.victim()).isGreedy() ? "greedy" : "sampled")
            + " request "
            + (leak.victim() + 1);
    String repeats = " That repeated in %s of %s tries.".formatted(leak.repeats(), leak.tries());
    if (size == 1) {
      return "One request has violations with no neighbour, so this is no leak between the probe's requests."
          + repeats;
    }
    if (leak.sources().isEmpty()) {
      return "In a wave of %s, %s has violations. No setting of a neighbour was shown to be the cause.%s"
          .formatted(size, victim, repeats);
    }
    String sources = leak.sources().stream().map(LeakText::source).collect(joining(" and "));
    return "The leak: in a wave of %s, %s gets %s.%s".formatted(size, victim, sources, repeats);
  }

  private static String source(Leak.Source source) {
    String value = BULKY.contains(source.field()) ? "" : " " + source.value();
    return source.field() + value + " from request " + (source.index() + 1);
  }
}
