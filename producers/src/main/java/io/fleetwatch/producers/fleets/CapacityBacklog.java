package io.fleetwatch.producers.fleets;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.failures.FailureReason;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds one fleet's polls until Kafka has them, in order, for a source with no history of counts.
 */
public final class CapacityBacklog {
  private static final int POLLS_PER_REPORT = 360;

  /** Six hours at the default pace. Beyond that the oldest polls go. */
  private static final int MOST_REPORTS = 6;

  private static final Duration PATIENCE = Duration.ofSeconds(3);

  /**
   * Shared by all backlogs. Once Kafka has failed one, they try it one at a time until it works,
   * since each try may take seconds of a thread that other fleets' polls need.
   */
  static final class Gate {
    private final Semaphore turn = new Semaphore(1);
    private volatile boolean failing;

    private void pass(Runnable publish) {
      boolean takesTurn = failing;
      if (takesTurn && !turn.tryAcquire()) {
        throw new PollException(FailureReason.KAFKA, "Kafka is not taking reports", null);
      }
      try {
        publish.run();
        failing = false;
      } catch (PollException e) {
        failing = true;
        throw e;
      } finally {
        if (takesTurn) {
          turn.release();
        }
      }
    }
  }

  private final EventSink sink;
  private final Gate gate;
  private final Consumer<CapacityReport> acknowledged;
  private final Deque<CapacityReport> waiting = new ArrayDeque<>();
  private @Nullable CapacityReport sending;
  private @Nullable CompletableFuture<Void> acknowledgement;

  CapacityBacklog(EventSink sink, Gate gate, Consumer<CapacityReport> acknowledged) {
    this.sink = sink;
    this.gate = gate;
    this.acknowledged = acknowledged;
  }

  /** Withdraws the promise to poll, so that a fleet which is gone is not reported as quiet. */
  public static CapacityReport retirement(FleetId fleet, Instant now) {
    return CapacityReport.newBuilder().setFleet(fleet).setCompleteThrough(now).build();
  }

  /** Publishes a report after any that wait. If that fails or is slow, it throws and keeps them. */
  public synchronized void publish(CapacityReport report) {
    queue(report);
    if (acknowledgement != null && !acknowledgement.isDone()) {
      throw new PollException(FailureReason.KAFKA, "Kafka has not acknowledged a report yet", null);
    }
    gate.pass(this::drain);
  }

  private void drain() {
    while (sending != null || !waiting.isEmpty()) {
      if (sending == null) {
        sending = waiting.remove();
        acknowledgement = null;
      }
      if (acknowledgement == null || acknowledgement.isCompletedExceptionally()) {
        acknowledgement = sink.send(Topics.CAPACITY, sending);
      }
      ReportPublisher.await(acknowledgement, PATIENCE);
      acknowledged.accept(sending);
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
