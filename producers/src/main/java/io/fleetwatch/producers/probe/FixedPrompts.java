package io.fleetwatch.producers.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;

/**
 * The prompts that every release and replica is asked. Noise soon makes two greedy answers part,
 * and nothing after that can be compared, so there are many prompts and their answers are short.
 */
final class FixedPrompts {
  static final List<String> ALL = load();

  /** More than one, so that the KV cache is read as well. */
  static final int TOKENS = 3;

  /** Changes with the prompts, which makes every saved release foreign. */
  static final String ID = "%08x".formatted(ALL.hashCode());

  private FixedPrompts() {}

  private static List<String> load() {
    try (InputStream in = FixedPrompts.class.getResourceAsStream("fixed-prompts.txt")) {
      return new String(Objects.requireNonNull(in).readAllBytes(), UTF_8).lines().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
