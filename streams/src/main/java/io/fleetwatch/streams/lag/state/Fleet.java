package io.fleetwatch.streams.lag.state;

import io.fleetwatch.schemas.Namespaces;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.merge.PollMerge;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.streams.lag.alerts.CapacityWatches;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.Policy;
import io.fleetwatch.streams.lag.rules.Polls;
import io.fleetwatch.streams.lag.rules.Progress;
import io.fleetwatch.streams.lag.rules.Timeline;
import io.fleetwatch.streams.plumbing.Rejection;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One fleet's facts and state. It takes in reports, and notes what they make stale. */
record Fleet(FleetState state, Timeline timeline, LagSettings settings) {
  static FleetState newState(FleetId id, Instant now) {
    double limit = new Policy(null, null).limitSeconds();
    return FleetState.newBuilder()
        .setStatus(FleetStatus.newBuilder().setFleet(id).setLimitSeconds(limit).build())
        .setFirstSeen(now)
        .setLastSeen(now)
        .build();
  }

  boolean isLive() {
    return Namespaces.isLive(timeline.fleet());
  }

  TopicProgress topics() {
    return new TopicProgress(state);
  }

  PollerPromises promises() {
    return new PollerPromises(state);
  }

  Staleness staleness() {
    return new Staleness(state);
  }

  Progress progress() {
    CapacityPoll last = state.getStatus().getLastPoll();
    Instant polled = last == null ? Instants.BEGINNING : last.getTime();
    Instant complete = complete(polled);
    return new Progress(
        polled, complete, Instants.max(Instants.max(topics().heard(), polled), complete));
  }

  /**
   * Lateness goes by the record's own topic, because only there is the order the same in a replay.
   */
  Optional<Rejection> lateness(FleetReport report) {
    Instant earliest = state.getFrozenBefore();
    if (isLive()) {
      earliest = Instants.max(earliest, Lateness.earliest(topics().of(report.topic()), settings));
    }
    return Lateness.of(report, earliest);
  }

  /** Merges a report's facts and its mark. {@code capacity} is the record, if it is one. */
  void accept(
      FleetReport report, @Nullable CapacityReport capacity, Instant received, Instant now) {
    Progress before = progress();
    state.setLastSeen(now);
    if (capacity != null && capacity.getFailure() != null) {
      state.getStatus().setPollFailure(capacity.getFailure());
      state.setFailureHeard(received);
      return;
    }
    topics().note(report, received);
    for (FleetReport.Entry entry : report.entries()) {
      Instant changed =
          entry.time().isBefore(state.getFrozenBefore()) ? null : timeline.merge(entry);
      if (changed != null) {
        note(entry, changed);
      }
    }
    if (capacity != null) {
      promises().note(capacity, received);
      state.getStatus().setPollFailure(null);
      state.getStatus().setRetired(promises().isRetired());
    }
    staleness().advanced(before, progress());
  }

  /** A source without marks is taken to be complete once it has been idle for a while. */
  void assumeCompleteIfIdle(Instant now) {
    Instant waited = now.minus(settings.settleAfter());
    if (staleness().matters(state.getAssumedComplete())
        && !topics().sendsMarks()
        && isLive()
        && state.getLastSeen().isBefore(waited)) {
      Progress before = progress();
      state.setAssumedComplete(waited);
      staleness().advanced(before, progress());
    }
  }

  private void note(FleetReport.Entry entry, Instant changed) {
    Object body = entry.fact().getBody();
    if (body instanceof FleetPolicy policy) {
      notePolicy(policy, changed);
    } else if (body instanceof MetricPoint point) {
      staleness().noteBucket(point);
      noteSignal(point);
    } else {
      if (body instanceof CapacityPoll poll) {
        notePoll(poll);
      } else if (entry.kind().equals(FactKind.RUN)) {
        staleness().busyUntil(Instants.max(changed, entry.time()));
      }
      staleness().changedAt(changed);
    }
  }

  /** Demand alone can judge a fleet only while it is at zero. */
  private void noteSignal(MetricPoint point) {
    FleetStatus status = state.getStatus();
    if (point.getSignal() != Signal.DEMAND) {
      status.setSignalThrough(
          Instants.max(
              Objects.requireNonNullElse(status.getSignalThrough(), Instants.BEGINNING),
              Instants.endOf(point)));
    }
  }

  private void notePoll(CapacityPoll poll) {
    CapacityPoll last = state.getStatus().getLastPoll();
    if (last == null || !poll.getTime().isBefore(last.getTime())) {
      CapacityPoll newest =
          last != null && last.getTime().equals(poll.getTime()) ? PollMerge.of(last, poll) : poll;
      state.setWatch(CapacityWatches.next(state.getWatch(), last, newest));
      state.getStatus().setLastPoll(newest);
    }
    if (Objects.equals(poll.getDesired(), 0)) {
      staleness().busyUntil(poll.getTime().plus(Polls.LONGEST_GAP));
    }
  }

  /** Every poll repeats the policy, and only a change of it can turn a calm bucket high. */
  private void notePolicy(FleetPolicy policy, Instant time) {
    FleetStatus status = state.getStatus();
    if (!policy.equals(status.getPolicy()) || time.isBefore(state.getPolicySince())) {
      boolean isFirst = timeline.before(FactKind.POLICY, time) == null;
      state.setPolicySince(Instants.max(state.getPolicyAt(), time));
      staleness().busyUntil(topics().of(Topics.METRICS).getNewest());
      staleness().changedAt(isFirst ? Instants.BEGINNING : time);
    }
    if (!time.isBefore(state.getPolicyAt())) {
      state.setPolicyAt(time);
      status.setPolicy(policy);
      status.setLimitSeconds(new Policy(policy, null).limitSeconds());
    }
  }

  /**
   * Live runs and tallies are optional and never awaited: a run declared later reopens its time.
   */
  private Instant complete(Instant polled) {
    TopicProgress topics = topics();
    if (isLive() && !topics.sendsMarks()) {
      return Instants.max(polled.minus(settings.settleAfter()), state.getAssumedComplete());
    }
    Instant complete = topics.mark(Topics.CAPACITY);
    for (Topic<?> topic : isLive() ? promises().topics() : FleetReport.TOPICS) {
      complete = Instants.min(complete, topics.mark(topic));
    }
    return complete;
  }
}
