package io.fleetwatch.app.notify;

import io.fleetwatch.schemas.alerts.Alert;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What one receiver has yet to hear from one partition. The partition is read from its beginning:
 * records before the receiver's place only restore what it already knows.
 */
final class Backlog {
  /** Marks the place of a receiver that has still to be told what was firing when it was added. */
  private static final String NEWCOMER = "new";

  /** An alert to send, and the place to come back to if it is not sent. */
  private record Waiting(Alert alert, OffsetAndMetadata place) {}

  private final OffsetAndMetadata start;
  private final AlertChanges news;
  private final Deque<Waiting> waiting = new ArrayDeque<>();
  private boolean restored;
  private long position;
  private int refusals;

  Backlog(OffsetAndMetadata start, AlertChanges news) {
    this.start = start;
    this.news = news;
  }

  static OffsetAndMetadata newcomerAt(long offset) {
    return new OffsetAndMetadata(offset, NEWCOMER);
  }

  /** Takes the next record; null is a tombstone. */
  void add(long offset, String id, @Nullable Alert alert) {
    readTo(offset);
    if (alert == null) {
      news.forget(id);
    } else if (news.add(alert) && restored) {
      waiting.add(new Waiting(alert, new OffsetAndMetadata(offset)));
    }
  }

  /** Notes that every record before this offset has been added. */
  void readTo(long offset) {
    position = offset;
    if (!restored && offset >= start.offset()) {
      restored = true;
      if (NEWCOMER.equals(start.metadata())) {
        news.firing().forEach(alert -> waiting.add(new Waiting(alert, start)));
      }
    }
  }

  /** Queues what a silence kept back. A successor works that out again, so it needs no place. */
  void releaseSilenced(Instant now) {
    if (restored) {
      news.unsilenced(now)
          .forEach(alert -> waiting.add(new Waiting(alert, new OffsetAndMetadata(position))));
    }
  }

  /** Where a successor would have to start to miss nothing. */
  OffsetAndMetadata place() {
    if (!restored) {
      return start;
    }
    return isWaiting() ? waiting.getFirst().place() : new OffsetAndMetadata(position);
  }

  boolean isWaiting() {
    return !waiting.isEmpty();
  }

  Alert first() {
    return waiting.getFirst().alert();
  }

  /** Returns how often the first alert has now been refused. */
  int countRefusal() {
    return ++refusals;
  }

  void removeFirst() {
    waiting.removeFirst();
    refusals = 0;
  }
}
