package io.fleetwatch.streams.lag.state;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.lag.LagWindow;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.schemas.state.TrialChange;
import io.fleetwatch.schemas.state.TrialMeasurement;
import io.fleetwatch.streams.lag.rules.EpisodeSearch;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.LagWindows;
import io.fleetwatch.streams.lag.rules.Progress;
import io.fleetwatch.streams.lag.rules.Timeline;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.study.Study;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** Derives the stale stretch of a fleet's timeline again, and publishes what has changed. */
final class Revision {
  /** Keeps one step's memory and time within a transaction, however much is stale. */
  private static final Duration STEP = Duration.ofHours(6);

  /** The facts at which an episode or a trial can begin. */
  private static final List<FactKind<?>> OPENERS =
      Stream.<FactKind<?>>concat(FactKind.SIGNALS.stream(), Stream.of(FactKind.RUN)).toList();

  private static final Set<Outcome> VERDICTS =
      EnumSet.of(Outcome.DECIDED, Outcome.BLOCKED, Outcome.NO_DECISION, Outcome.AT_MAX);
  private static final int MOST_WITHOUT_VERDICT = 30;

  private final Fleet fleet;
  private final FleetState state;
  private final Timeline timeline;
  private final Outlet outlet;

  Revision(Fleet fleet, Outlet outlet) {
    this.fleet = fleet;
    this.state = fleet.state();
    this.timeline = fleet.timeline();
    this.outlet = outlet;
  }

  /** Revises up to one step of the timeline, and leaves the rest marked as stale. */
  void step(Instant staleFrom) {
    Progress progress = fleet.progress();
    Instant reach = progress.reach();
    Instant stale = Instants.max(Instants.min(staleFrom, reach), state.getFrozenBefore());
    Instant from =
        EpisodeSearch.boundaryAt(
            timeline,
            Instants.max(stale.minus(fleet.staleness().influence()), state.getFrozenBefore()));
    Instant to = reach;
    if (stale.plus(STEP).isBefore(reach)) {
      to = Instants.min(reach, timeline.next(stale, OPENERS).plus(STEP));
    }
    EpisodeSearch findings = new EpisodeSearch(timeline, progress, from, to);
    boolean isLast = !findings.through().isBefore(reach);
    Instant through = isLast ? Instants.FOREVER : findings.through();
    episodes(timeline.between(FactKind.EPISODE, from, through), findings.episodes());
    trials(timeline.between(FactKind.TRIAL, from, through), findings.trials(), progress);
    fleet.staleness().busyUntil(Instants.min(findings.lastActivity(), reach));
    fleet.staleness().derivedUpTo(isLast ? null : through);
  }

  private void episodes(List<TrackedEpisode> old, List<TrackedEpisode> found) {
    if (old.equals(found)) {
      return;
    }
    List<Episode> before = old.stream().map(TrackedEpisode::getEpisode).toList();
    List<Episode> after = found.stream().map(TrackedEpisode::getEpisode).toList();
    List<Instant> changed = new ArrayList<>();
    for (Episode gone : minus(before, after)) {
      count(gone, -1);
      changed.add(gone.getOnset());
    }
    for (Episode fresh : minus(after, before)) {
      count(fresh, 1);
      changed.add(fresh.getOnset());
    }
    List<LagWindow> windowsBefore = windowsAround(changed);
    for (TrackedEpisode gone : minus(old, found)) {
      timeline.facts().delete(FactKind.EPISODE, gone.getEpisode().getOnset(), "");
    }
    for (TrackedEpisode fresh : minus(found, old)) {
      Fact fact = new Fact(fresh.getEpisode().getOnset(), Instants.BEGINNING, fresh);
      timeline.facts().put(FactKind.EPISODE, "", fact);
    }
    publish(Topics.EPISODES, before, after);
    publish(Topics.LAG_WINDOWS, windowsBefore, windowsAround(changed));
    TrackedEpisode last = timeline.before(FactKind.EPISODE, Instants.FOREVER);
    state.setLastEpisode(last);
    state.getStatus().setLastEpisode(last == null ? null : last.getEpisode());
    state.getStatus().setLastVerdict(lastVerdict(last));
  }

  /**
   * A long run of episodes that subsided is not read to its start: what was known before stands.
   */
  private @Nullable Episode lastVerdict(@Nullable TrackedEpisode last) {
    TrackedEpisode tracked = last;
    for (int read = 0; tracked != null && read < MOST_WITHOUT_VERDICT; read++) {
      if (VERDICTS.contains(tracked.getEpisode().getOutcome())) {
        return tracked.getEpisode();
      }
      tracked = timeline.before(FactKind.EPISODE, tracked.getEpisode().getOnset());
    }
    return tracked == null ? null : state.getStatus().getLastVerdict();
  }

  private void count(Episode episode, long change) {
    if (episode.getSettled()) {
      FleetStatus status = state.getStatus();
      status
          .getOutcomes()
          .merge(Records.word(episode.getOutcome()), change, (a, b) -> a + b == 0 ? null : a + b);
      status.setOverLimit(status.getOverLimit() + (episode.getOverLimit() ? change : 0));
    }
  }

  private List<LagWindow> windowsAround(List<Instant> onsets) {
    List<LagWindow> windows = new ArrayList<>();
    for (Duration size : fleet.settings().windows()) {
      for (Instant start :
          onsets.stream().map(t -> LagWindows.start(t, size)).distinct().toList()) {
        List<TrackedEpisode> within = timeline.between(FactKind.EPISODE, start, start.plus(size));
        windows.addAll(
            LagWindows.of(within.stream().map(TrackedEpisode::getEpisode).toList(), size));
      }
    }
    return windows;
  }

  private void trials(List<TrialMeasurement> old, List<TrialMeasurement> found, Progress progress) {
    Map<String, TrialMeasurement> places = by(found, Revision::placeOf);
    for (TrialMeasurement gone : minus(old, found)) {
      Trial trial = gone.getTrial();
      timeline.facts().delete(FactKind.TRIAL, trial.getStart(), trial.getRunId());
      if (!places.containsKey(placeOf(gone))) {
        boolean retracted = !hasEnded(trial.getRunId(), progress);
        outlet.pass(Study.keyOf(gone), new TrialChange(placeOf(gone), null, retracted));
      }
    }
    for (TrialMeasurement fresh : minus(found, old)) {
      Trial trial = fresh.getTrial();
      Fact fact = new Fact(trial.getStart(), Instants.BEGINNING, fresh);
      timeline.facts().put(FactKind.TRIAL, trial.getRunId(), fact);
      outlet.pass(Study.keyOf(fresh), new TrialChange(placeOf(fresh), fresh, false));
    }
  }

  /**
   * If so, its trial has only moved, and a tombstone could overtake the record that replaces it.
   */
  private boolean hasEnded(String runId, Progress progress) {
    Fact marks = timeline.facts().get(FactKind.RUN_MARKS, Instants.BEGINNING, runId);
    Instant end = marks == null ? null : FactKind.RUN_MARKS.of(marks).getRun().getEnd();
    return end != null && !end.isAfter(progress.present());
  }

  private <T extends SpecificRecord> void publish(Topic<T> topic, List<T> before, List<T> after) {
    Map<String, T> published = by(before, topic::keyOf);
    for (T value : after) {
      if (!value.equals(published.remove(topic.keyOf(value)))) {
        outlet.put(topic, value);
      }
    }
    published.keySet().forEach(key -> outlet.retract(topic, key));
  }

  private static String placeOf(TrialMeasurement measurement) {
    Trial trial = measurement.getTrial();
    return Keys.of(trial) + "|" + Keys.join(trial.getStudy(), trial.getStart());
  }

  private static <T> Map<String, T> by(List<T> values, Function<T, String> key) {
    Map<String, T> keyed = new LinkedHashMap<>();
    values.forEach(value -> keyed.put(key.apply(value), value));
    return keyed;
  }

  private static <T> List<T> minus(List<T> values, List<T> others) {
    Set<T> excluded = new HashSet<>(others);
    return values.stream().filter(value -> !excluded.contains(value)).toList();
  }
}
