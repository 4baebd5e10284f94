package io.fleetwatch.streams.lag.state;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.Namespaces;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.schemas.state.SourceState;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.streams.lag.rules.EpisodeRule;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.Policy;
import io.fleetwatch.streams.lag.rules.Progress;
import io.fleetwatch.streams.lag.rules.Stretch;
import io.fleetwatch.streams.lag.rules.Timeline;
import io.fleetwatch.streams.plumbing.Rejection;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes in one fleet's reports, and notes from when its results need deriving again. */
public record Fleet(FleetState state, Timeline timeline, LagSettings settings) {
  public static final List<Topic<?>> INPUTS =
      List.of(Topics.CAPACITY, Topics.METRICS, Topics.ACTIVITIES, Topics.RUNS, Topics.REQUESTS);

  private static final SourceState UNHEARD =
      new SourceState(Instants.BEGINNING, null, Instants.BEGINNING);

  public static FleetState newState(FleetId id, Instant now) {
    double limit = new Policy(null, null).limitSeconds();
    return FleetState.newBuilder()
        .setStatus(FleetStatus.newBuilder().setFleet(id).setLimitSeconds(limit).build())
        .setFirstSeen(now)
        .setLastSeen(now)
        .build();
  }

  public boolean isLive() {
    return Namespaces.isLive(timeline.fleet());
  }

  public SourceState source(Topic<?> topic) {
    return state.getSources().getOrDefault(topic.name(), UNHEARD);
  }

  /** When a fleet that was already known last began to promise this topic. */
  public Instant promised(Topic<?> topic) {
    return state.getSources().getOrDefault(promiseOf(topic), UNHEARD).getHeard();
  }

  /** Whether its poller has let it go, and nothing has polled it since. */
  public boolean isRetired() {
    CapacityPoll last = state.getStatus().getLastPoll();
    return last != null && state.getDescribedAt().isAfter(last.getTime());
  }

  /** When the broker last received a record of this fleet. */
  public Instant heard() {
    Instant heard = Instants.BEGINNING;
    for (SourceState source : state.getSources().values()) {
      heard = Instants.max(heard, source.getHeard());
    }
    return heard;
  }

  /** Its latest fact, leaving aside what is only planned. */
  public Instant newest() {
    Instant newest = Instants.BEGINNING;
    for (SourceState source : state.getSources().values()) {
      newest = Instants.max(newest, source.getNewest());
    }
    return Instants.min(newest, heard());
  }

  public Progress progress() {
    CapacityPoll last = state.getStatus().getLastPoll();
    Instant polled = last == null ? Instants.BEGINNING : last.getTime();
    Instant complete = complete(polled);
    return new Progress(polled, complete, Instants.max(Instants.max(heard(), polled), complete));
  }

  /** What can change in the status, as a snapshot that is cheaper to take than a deep copy. */
  public List<?> statusFields() {
    FleetStatus status = state.getStatus();
    return Arrays.asList(
        status.getLastPoll(),
        status.getPolicy(),
        status.getLastEpisode(),
        Map.copyOf(status.getOutcomes()),
        status.getOverLimit());
  }

  /** How far before a fact its effect on episodes can reach. */
  public Duration influence() {
    return EpisodeRule.LONGEST_POLL_GAP.plusSeconds(60 + 2L * state.getWidestBucketSeconds());
  }

  /**
   * Lateness goes by the record's own topic, because only there is the order the same in a replay.
   * A record with any fact that is not late is taken.
   */
  public Optional<Rejection> lateness(FleetReport report) {
    Instant earliest = state.getFrozenBefore();
    if (isLive()) {
      SourceState source = source(report.topic());
      Instant newest = Instants.min(source.getNewest(), source.getHeard());
      earliest = Instants.max(earliest, newest.minus(settings.lateness()));
    }
    Instant latest =
        report.entries().stream().map(FleetReport.Entry::time).reduce(Instants::max).orElse(null);
    if (latest == null || !latest.isBefore(earliest)) {
      return Optional.empty();
    }
    return Optional.of(
        new Rejection(
            Rejection.Reason.LATE,
            ("Its latest fact is from %s, and this fleet takes none before %s."
                    + " Load older history with `fleetwatch import`, or raise lag.lateness")
                .formatted(latest, earliest)));
  }

  /** Merges a report's facts and its mark. {@code capacity} is the record, if it is one. */
  public void accept(FleetReport report, @Nullable CapacityReport capacity, Instant received) {
    Progress before = progress();
    SourceState source =
        state
            .getSources()
            .computeIfAbsent(
                report.topic().name(),
                name -> new SourceState(Instants.BEGINNING, null, Instants.BEGINNING));
    source.setHeard(Instants.max(source.getHeard(), received));
    for (FleetReport.Entry entry : report.entries()) {
      if (!entry.time().isBefore(state.getFrozenBefore())) {
        source.setNewest(Instants.max(source.getNewest(), entry.time()));
        Instant changed = timeline.merge(entry);
        if (changed != null) {
          note(entry, changed);
        }
      }
    }
    if (report.completeThrough() != null) {
      Instant mark = Instants.min(report.completeThrough(), Instants.FOREVER);
      source.setComplete(Instants.max(markOf(report.topic()), mark));
    }
    if (capacity != null) {
      describeSource(capacity, received);
    }
    state.setArrivals(state.getArrivals() + 1 + report.entries().size());
    advancedFrom(before);
  }

  /** A source without marks is taken to be complete once it has been idle for a while. */
  public void assumeCompleteIfIdle(Instant now) {
    Instant waited = now.minus(settings.settleAfter());
    boolean awaited = !state.getAssumedComplete().minus(influence()).isAfter(state.getBusyUntil());
    if (awaited && !sendsMarks() && isLive() && state.getLastSeen().isBefore(waited)) {
      Progress before = progress();
      state.setAssumedComplete(waited);
      advancedFrom(before);
    }
  }

  private void note(FleetReport.Entry entry, Instant changed) {
    FleetStatus status = state.getStatus();
    Object body =
        requireNonNullElse(
                timeline.facts().get(entry.kind(), entry.time(), entry.id()), entry.fact())
            .getBody();
    if (body instanceof CapacityPoll poll) {
      if (status.getLastPoll() == null || !changed.isBefore(status.getLastPoll().getTime())) {
        status.setLastPoll(poll);
      }
    } else if (body instanceof FleetPolicy policy) {
      notePolicy(policy, changed);
      return;
    } else if (body instanceof MetricPoint point) {
      state.setWidestBucketSeconds(
          Math.max(state.getWidestBucketSeconds(), point.getPeriodSeconds()));
      if (changed.isBefore(state.getPolicySince())
          || new Policy(status.getPolicy(), null).isHigh(point)) {
        busyUntil(Stretch.endOf(point));
      }
    } else if (entry.kind().equals(FactKind.RUN)) {
      busyUntil(Instants.max(changed, entry.time()));
    }
    invalidate(changed);
  }

  /** Every poll repeats the policy, and only a change of it can turn a calm bucket high. */
  private void notePolicy(FleetPolicy policy, Instant time) {
    FleetStatus status = state.getStatus();
    if (!policy.equals(status.getPolicy()) || time.isBefore(state.getPolicySince())) {
      boolean isFirst = timeline.before(FactKind.POLICY, time) == null;
      state.setPolicySince(Instants.max(state.getPolicyAt(), time));
      busyUntil(source(Topics.METRICS).getNewest());
      invalidate(isFirst ? Instants.BEGINNING : time);
    }
    if (!time.isBefore(state.getPolicyAt())) {
      state.setPolicyAt(time);
      status.setPolicy(policy);
      status.setLimitSeconds(new Policy(policy, null).limitSeconds());
    }
  }

  /** Rows posted for a fleet that is also polled say nothing about its poller. */
  private void describeSource(CapacityReport report, Instant received) {
    Instant time =
        report.getPolls().stream()
            .map(CapacityPoll::getTime)
            .reduce(Instants::max)
            .orElse(state.getDescribedAt());
    boolean speaksForSource =
        report.getPolls().isEmpty()
            || report.getCompleteThrough() != null
            || report.getPollIntervalSeconds() != null;
    if (speaksForSource && !time.isBefore(state.getDescribedAt())) {
      boolean wasPolled = state.getPollIntervalSeconds() != null;
      if (!report.getPolls().isEmpty()) {
        if (report.getReportsActivities() && !(wasPolled && state.getReportsActivities())) {
          notePromise(Topics.ACTIVITIES, received);
        }
        if (report.getReportsMetrics() && !(wasPolled && state.getReportsMetrics())) {
          notePromise(Topics.METRICS, received);
        }
        state.setReportsActivities(report.getReportsActivities());
        state.setReportsMetrics(report.getReportsMetrics());
      } else if (wasPolled && report.getPollIntervalSeconds() == null) {
        // A retirement, which is the only description that is later than every poll.
        time = Instants.max(time, progress().polled()).plusMillis(1);
      }
      state.setDescribedAt(time);
      state.setPollIntervalSeconds(report.getPollIntervalSeconds());
    }
  }

  /** A new fleet needs no note, since its silence counts from when it was first seen. */
  private void notePromise(Topic<?> topic, Instant received) {
    if (!state.getDescribedAt().equals(Instants.BEGINNING)) {
      state.getSources().put(promiseOf(topic), new SourceState(Instants.BEGINNING, null, received));
    }
  }

  private static String promiseOf(Topic<?> topic) {
    return topic.name() + "-promised";
  }

  private void advancedFrom(Progress before) {
    Progress after = progress();
    if (!after.polled().equals(before.polled())) {
      invalidate(before.polled());
    }
    if (!after.complete().equals(before.complete())) {
      invalidate(Instants.min(before.complete(), after.complete()));
    }
    // A run whose end was planned ahead may have ended meanwhile.
    if (state.getBusyUntil().isAfter(before.present())) {
      invalidate(before.present());
    }
  }

  /** A calm fleet, which is the usual case, never gets as far as reading its timeline. */
  private void invalidate(Instant time) {
    Instant reached = time.minus(influence());
    TrackedEpisode last = state.getLastEpisode();
    boolean busy =
        !reached.isAfter(state.getBusyUntil())
            || (last != null && !reached.isAfter(last.getUntil()));
    Instant known = state.getStaleFrom();
    if (busy) {
      state.setStaleFrom(known == null ? time : Instants.min(known, time));
    }
  }

  public void busyUntil(Instant time) {
    state.setBusyUntil(Instants.max(state.getBusyUntil(), time));
  }

  /**
   * Live runs and tallies are optional and never awaited: a run declared later reopens its time.
   */
  private Instant complete(Instant polled) {
    if (!isLive()) {
      return INPUTS.stream().map(this::markOf).reduce(Instants.FOREVER, Instants::min);
    }
    if (!sendsMarks()) {
      return Instants.max(polled.minus(settings.settleAfter()), state.getAssumedComplete());
    }
    Instant complete = markOf(Topics.CAPACITY);
    if (state.getReportsActivities()) {
      complete = Instants.min(complete, markOf(Topics.ACTIVITIES));
    }
    return state.getReportsMetrics() ? Instants.min(complete, markOf(Topics.METRICS)) : complete;
  }

  private boolean sendsMarks() {
    return source(Topics.CAPACITY).getComplete() != null;
  }

  private Instant markOf(Topic<?> topic) {
    Instant mark = source(topic).getComplete();
    return mark == null ? Instants.BEGINNING : mark;
  }
}
