package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.memory.Lease;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Pieces of a reply that have been relayed, and wait a moment to be read together. Reading a chunk
 * alone costs several times as much, since relaying has just emptied the processor's caches.
 */
final class ReadingBacklog {
  static final Duration MAX_WAIT = Duration.ofMillis(100);

  private static final int MAX_BYTES = 32 << 10;
  private static final int PIECE_HEAP_SIZE = 64;

  /** The budget is shared between threads, so it is not charged for each piece. */
  private static final int CHARGE = 4 << 10;

  /** {@code heard} is when it came from the upstream, in epoch milliseconds. */
  @SuppressWarnings("ArrayRecordComponent") // Pieces are never compared.
  record Piece(byte[] bytes, long heard) {}

  private final Lease memory;
  private final List<Piece> pieces = new ArrayList<>();
  private long heapSize;

  ReadingBacklog(Lease whole) {
    memory = whole.part();
  }

  boolean isEmpty() {
    return pieces.isEmpty();
  }

  /** Returns whether it may wait. If not, the caller must {@link #drain} now. */
  boolean add(Piece piece) {
    pieces.add(piece);
    heapSize += PIECE_HEAP_SIZE + piece.bytes().length;
    if (heapSize <= memory.held()) {
      return true;
    }
    return heapSize <= MAX_BYTES && memory.tryTake(heapSize + CHARGE - memory.held());
  }

  /** Leaves it empty, even if {@code reader} throws. */
  void drain(Consumer<Piece> reader) {
    // The reader may need the room, and waiting must not cost an exchange its audit.
    memory.resize(0);
    heapSize = 0;
    try {
      pieces.forEach(reader);
    } finally {
      pieces.clear();
    }
  }
}
