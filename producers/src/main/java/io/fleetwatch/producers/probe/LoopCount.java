package io.fleetwatch.producers.probe;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * Counts the hot replies that end in a loop. Greedy and truncated ones don't count, since healthy
 * small models loop in those. Safe for many threads.
 */
final class LoopCount {
  private static final int WINDOW = 48;
  private static final int LONGEST_PHRASE = WINDOW / 3;

  /** Less than all, since sampling breaks even a stuck model's loop now and then. */
  private static final double REPEATED = 0.85;

  private final AtomicInteger replies = new AtomicInteger();
  private final AtomicInteger loops = new AtomicInteger();

  void add(Neighbour neighbour, Answer answer) {
    List<String> tokens = neighbour.equals(Neighbour.HOT) ? answer.spellings() : List.of();
    if (tokens.size() >= WINDOW) {
      replies.incrementAndGet();
      loops.addAndGet(isLoop(tokens.subList(tokens.size() - WINDOW, tokens.size())) ? 1 : 0);
    }
  }

  int replies() {
    return replies.get();
  }

  int loops() {
    return loops.get();
  }

  private static boolean isLoop(List<String> last) {
    return last.stream().anyMatch(token -> !token.isEmpty())
        && IntStream.rangeClosed(1, LONGEST_PHRASE)
            .anyMatch(
                period ->
                    IntStream.range(period, WINDOW)
                            .filter(at -> last.get(at).equals(last.get(at - period)))
                            .count()
                        >= REPEATED * (WINDOW - period));
  }
}
