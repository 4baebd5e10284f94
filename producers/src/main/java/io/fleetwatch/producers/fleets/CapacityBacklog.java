package io.fleetwatch.producers.fleets;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Holds one fleet's polls until Kafka has them, in order, since AWS keeps no history of counts. */
final class CapacityBacklog {
  private static final int POLLS_PER_REPORT = 360;

  /** Six hours at the default pace. Beyond that the oldest polls go. */
  private static final int MOST_REPORTS = 6;

  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final EventSink sink;
  private final Deque<CapacityReport> waiting = new ArrayDeque<>();
  private @Nullable CapacityReport sending;
  private @Nullable CompletableFuture<Void> acknowledgement;

  CapacityBacklog(EventSink sink) {
    this.sink = sink;
  }

  /** Publishes a report after any that wait. If that fails or is slow, it throws and keeps them. */
  synchronized void publish(CapacityReport report) {
    queue(report);
    while (sending != null || !waiting.isEmpty()) {
      if (sending == null) {
        sending = waiting.remove();
        acknowledgement = null;
      }
      if (acknowledgement == null || acknowledgement.isCompletedExceptionally()) {
        acknowledgement = sink.send(Topics.CAPACITY, sending);
      }
      Outbox.await(acknowledgement, PATIENCE);
      sending = null;
    }
  }

  private void queue(CapacityReport report) {
    CapacityReport last = waiting.peekLast();
    if (last != null
        && last.getPolls().size() < POLLS_PER_REPORT
        && Objects.equals(last.getPolicy(), report.getPolicy())) {
      List<CapacityPoll> polls = new ArrayList<>(waiting.removeLast().getPolls());
      polls.addAll(report.getPolls());
      report.setPolls(polls);
    }
    waiting.add(report);
    if (waiting.size() > MOST_REPORTS) {
      waiting.remove();
    }
  }
}
