package io.fleetwatch.producers.exchanges;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How often each token has occurred in one choice's output, as far as the reply shows. */
final class OutputHistory {
  /** More than any count. It is finite, so that a penalty of zero times it is zero. */
  private static final int UNKNOWN = 1_000_000;

  private final boolean byId;
  private final Map<Object, Integer> counts = new HashMap<>();
  private int highest;
  private boolean complete = true;
  private long heapSize;

  OutputHistory(boolean byId) {
    this.byId = byId;
  }

  /** Notes that the server may have generated tokens that it did not report. */
  void mayHaveGaps() {
    complete = false;
  }

  boolean isComplete() {
    return complete;
  }

  void add(TokenEntry emitted) {
    Object key = key(emitted.id, emitted.text);
    if (key == null) {
      mayHaveGaps();
      return;
    }
    int count = counts.merge(key, 1, Integer::sum);
    highest = Math.max(highest, count);
    heapSize += count == 1 ? HeapSize.OBJECT + HeapSize.of(emitted.text) : 0;
  }

  /** Two ids can share a spelling, so a spelling proves no earlier occurrence. */
  int atLeast(int id) {
    return byId ? counts.getOrDefault(id, 0) : 0;
  }

  int atMost(int id, @Nullable String text) {
    Object key = key(id, text);
    return !complete ? UNKNOWN : key == null ? highest : counts.getOrDefault(key, 0);
  }

  int highest() {
    return complete ? highest : UNKNOWN;
  }

  long heapSize() {
    return heapSize;
  }

  /** A piece of a character is spelled by what came before it, so all such spellings are one. */
  private @Nullable Object key(int id, @Nullable String text) {
    if (byId) {
      return id < 0 ? null : id;
    }
    return text == null || text.chars().allMatch(c -> c < 0x80) ? text : "";
  }
}
