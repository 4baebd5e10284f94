package io.fleetwatch.producers.exchanges;

import java.util.Objects;
import java.util.stream.IntStream;

/** Tells whether a choice's latest tokens are a short phrase over and over. */
final class LoopWatch {
  private static final int WINDOW = 96;
  private static final int LONGEST_PHRASE = WINDOW / 4;

  private final int[] latest = new int[WINDOW];
  private int seen;

  void add(TokenEntry token) {
    if (token.id >= 0 || token.text != null) {
      latest[seen++ % WINDOW] = token.id >= 0 ? token.id : Objects.hashCode(token.text);
    } else {
      seen = 0;
    }
  }

  boolean isLooping() {
    return seen >= WINDOW && IntStream.rangeClosed(1, LONGEST_PHRASE).anyMatch(this::repeatsEvery);
  }

  private boolean repeatsEvery(int period) {
    return IntStream.range(seen - WINDOW + period, seen)
        .allMatch(at -> latest[at % WINDOW] == latest[(at - period) % WINDOW]);
  }
}
