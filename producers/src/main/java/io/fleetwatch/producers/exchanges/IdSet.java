package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Token ids from a JSON array. There may be a vocabulary's worth, so they are a sorted array. */
final class IdSet {
  private final int[] ids;

  private IdSet(int[] ids) {
    this.ids = ids;
  }

  /** Null unless the value is an array that holds nothing but ids. */
  static @Nullable IdSet read(JsonParser parser, Tab memory)
      throws IOException, UnreadableException {
    int[] ids = Entries.ids(parser, memory);
    if (ids == null || Arrays.stream(ids).anyMatch(id -> id < 0)) {
      return null;
    }
    Arrays.sort(ids);
    return new IdSet(ids);
  }

  boolean contains(int id) {
    return Arrays.binarySearch(ids, id) >= 0;
  }

  boolean isEmpty() {
    return ids.length == 0;
  }

  boolean allMatch(IntPredicate test) {
    return Arrays.stream(ids).allMatch(test);
  }

  long heapSize() {
    return HeapSize.OBJECT + (long) Integer.BYTES * ids.length;
  }
}
