package io.fleetwatch.streams.lag.state;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.schemas.state.SourceState;
import io.fleetwatch.streams.lag.rules.Instants;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a fleet's poller has promised to send. This class alone knows how that is stored: a
 * promise's start as a source named after its topic, and retirement as a description that is later
 * than every poll.
 */
record PollerPromises(FleetState state) {
  private static final String PROMISED = "-promised";

  /** Whether its poller has let the fleet go, and nothing has polled it since. */
  boolean isRetired() {
    CapacityPoll last = state.getStatus().getLastPoll();
    return last != null && state.getDescribedAt().isAfter(last.getTime());
  }

  /** Null if no poller has promised polls. */
  @Nullable Duration pollInterval() {
    Integer seconds = state.getPollIntervalSeconds();
    return seconds == null ? null : Duration.ofSeconds(seconds);
  }

  /** The topics beside capacity that findings wait for. */
  List<Topic<?>> topics() {
    List<Topic<?>> topics = new ArrayList<>(2);
    if (state.getReportsMetrics()) {
      topics.add(Topics.METRICS);
    }
    if (state.getReportsActivities()) {
      topics.add(Topics.ACTIVITIES);
    }
    return topics;
  }

  /** When a fleet that was already known last began to promise this topic. */
  Instant since(Topic<?> topic) {
    SourceState promise = state.getSources().get(topic.name() + PROMISED);
    return promise == null ? Instants.BEGINNING : promise.getHeard();
  }

  /** Rows posted for a fleet that is also polled say nothing about its poller. */
  void note(CapacityReport report, Instant received) {
    boolean fromPoller =
        report.getPolls().isEmpty()
            || report.getCompleteThrough() != null
            || report.getPollIntervalSeconds() != null;
    if (!fromPoller) {
      return;
    }
    Instant time =
        report.getPolls().stream()
            .map(CapacityPoll::getTime)
            .reduce(Instants::max)
            .orElse(state.getDescribedAt());
    if (time.isBefore(state.getDescribedAt())) {
      return;
    }
    boolean wasPolled = pollInterval() != null;
    if (!report.getPolls().isEmpty()) {
      promise(report, wasPolled ? topics() : List.of(), received);
      state.setDescribedAt(time);
    } else if (wasPolled && report.getPollIntervalSeconds() == null) {
      retire();
    }
    state.setPollIntervalSeconds(report.getPollIntervalSeconds());
  }

  private void promise(CapacityReport report, List<Topic<?>> before, Instant received) {
    state.setReportsActivities(report.getReportsActivities());
    state.setReportsMetrics(report.getReportsMetrics());
    // A new fleet needs no note, since its silence counts from when it was first seen.
    boolean isNew = state.getDescribedAt().equals(Instants.BEGINNING);
    for (Topic<?> topic : topics()) {
      if (!isNew && !before.contains(topic)) {
        state
            .getSources()
            .put(topic.name() + PROMISED, new SourceState(Instants.BEGINNING, null, received));
      }
    }
  }

  private void retire() {
    CapacityPoll last = state.getStatus().getLastPoll();
    Instant polled = last == null ? Instants.BEGINNING : last.getTime();
    state.setDescribedAt(Instants.max(state.getDescribedAt(), polled).plusMillis(1));
  }
}
