package io.fleetwatch.app.notify;

import io.fleetwatch.app.notify.AlertChanges.Released;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.streams.lag.rules.Instants;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What one receiver has yet to hear from one partition. The partition is read from its beginning:
 * records before the receiver's place only restore what it already knows.
 */
final class Backlog {
  /** Marks the place of a receiver that has still to be told what was firing when it was added. */
  private static final String NEWCOMER = "new";

  /**
   * An alert to send, and the offset to come back to if it is not sent.
   *
   * @param offset null for the receiver's starting place
   * @param due when its silence ended, if one kept it back
   */
  private record Waiting(Alert alert, @Nullable Long offset, @Nullable Instant due) {}

  private final OffsetAndMetadata start;
  private final AlertChanges news;
  private final Deque<Waiting> waiting = new ArrayDeque<>();

  /**
   * What silences kept back until this time has been queued. A silence's end has no offset, so this
   * is the metadata of the receiver's place, and keeps a successor from sending the same again.
   */
  private Instant releasedThrough;

  private boolean restored;
  private long position;
  private int refusals;

  Backlog(OffsetAndMetadata start, AlertChanges news) {
    this.start = start;
    this.news = news;
    this.releasedThrough =
        Instant.ofEpochMilli(
            start.metadata().matches("\\d{1,18}") ? Long.parseLong(start.metadata()) : 0);
  }

  static OffsetAndMetadata newcomerAt(long offset) {
    return new OffsetAndMetadata(offset, NEWCOMER);
  }

  /** Takes the next record; null is a tombstone. */
  void add(long offset, String id, @Nullable Alert alert) {
    readTo(offset);
    if (alert == null) {
      news.forget(id);
      return;
    }
    // First, so that a replay sees the record as whoever read it live did.
    List<Released> overdue = news.release(id::equals, alert.getUpdatedAt());
    boolean isNews = news.add(alert);
    if (restored) {
      overdue.forEach(this::queue);
      if (isNews) {
        waiting.add(new Waiting(alert, offset, null));
      }
    }
  }

  /** Notes that every record before this offset has been added. */
  void readTo(long offset) {
    position = offset;
    if (!restored && offset >= start.offset()) {
      restored = true;
      news.release(id -> true, releasedThrough);
      if (NEWCOMER.equals(start.metadata())) {
        news.firing().forEach(alert -> waiting.add(new Waiting(alert, null, null)));
      }
    }
  }

  /** Queues what a silence that has ended kept back. */
  void releaseSilenced(Instant now) {
    if (restored) {
      for (Released released : news.release(id -> true, now)) {
        queue(released);
        releasedThrough = Instants.max(releasedThrough, released.due());
      }
    }
  }

  /** Where a successor would have to start to miss nothing. */
  OffsetAndMetadata place() {
    Long offset = isWaiting() ? waiting.getFirst().offset() : (Long) position;
    if (!restored || offset == null) {
      return start;
    }
    Instant sentThrough =
        waiting.stream()
            .map(Waiting::due)
            .filter(Objects::nonNull)
            .map(due -> due.minusMillis(1))
            .reduce(releasedThrough, Instants::min);
    return new OffsetAndMetadata(offset, String.valueOf(sentThrough.toEpochMilli()));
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

  private void queue(Released released) {
    waiting.add(new Waiting(released.alert(), position, released.due()));
  }
}
