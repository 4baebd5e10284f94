package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.schemas.state.TrialMeasurement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The episodes and trials in one stretch of a timeline. */
public final class EpisodeSearch {
  private final Timeline timeline;
  private final Progress progress;
  private final List<TrackedEpisode> episodes = new ArrayList<>();
  private final List<TrialMeasurement> trials = new ArrayList<>();
  private final Instant through;
  private Instant lastActivity = Instants.BEGINNING;

  /**
   * Finds the episodes and runs that begin in {@code [from, to)}, and all episodes of those runs.
   *
   * @param from must not lie inside an episode or a run
   */
  public EpisodeSearch(Timeline timeline, Progress progress, Instant from, Instant to) {
    this.timeline = timeline;
    this.progress = progress;
    Instant cursor = from;
    for (RunWindow window : RunWindow.between(timeline, from, to)) {
      follow(null, cursor, window.start(), window.start());
      run(window);
      cursor = window.end();
    }
    follow(null, cursor, to, timeline.next(to, List.of(FactKind.RUN)));
    through = Instants.max(to, lastActivity);
  }

  public List<TrackedEpisode> episodes() {
    return episodes;
  }

  public List<TrialMeasurement> trials() {
    return trials;
  }

  /** Every episode with an onset before this has been found. */
  public Instant through() {
    return through;
  }

  /** When the last of these episodes and runs ends. */
  public Instant lastActivity() {
    return lastActivity;
  }

  /** How far facts were read to judge an episode, or one before it. */
  public static Instant readThrough(TrackedEpisode tracked) {
    return requireNonNullElse(tracked.getChainEnd(), tracked.getUntil());
  }

  /** Where a search must start to cover {@code time}: no episode, chain or run may be under way. */
  public static Instant boundaryAt(Timeline timeline, Instant time) {
    TrackedEpisode episode = timeline.before(FactKind.EPISODE, time);
    Instant boundary =
        episode != null && !readThrough(episode).isBefore(time) ? chainStart(episode) : time;
    List<RunWindow> covering = RunWindow.between(timeline, boundary, boundary);
    return covering.isEmpty() ? boundary : covering.get(0).start();
  }

  /**
   * An episode subsides only if later buckets do not show it to be the start of a longer one. It
   * must be judged again when those change, so the episodes in them point back to it.
   */
  private void link(TrackedEpisode episode) {
    Instant chainEnd = chainEnd();
    if (episode.getEpisode().getOnset().isBefore(chainEnd)) {
      episode.setChainStart(chainStart(episodes.get(episodes.size() - 1)));
      if (chainEnd.isAfter(readThrough(episode))) {
        episode.setChainEnd(chainEnd);
      }
    }
  }

  private Instant chainEnd() {
    return episodes.isEmpty()
        ? Instants.BEGINNING
        : requireNonNullElse(episodes.get(episodes.size() - 1).getChainEnd(), Instants.BEGINNING);
  }

  private static Instant chainStart(TrackedEpisode episode) {
    return requireNonNullElse(episode.getChainStart(), episode.getEpisode().getOnset());
  }

  private void run(RunWindow window) {
    lastActivity = Instants.max(lastActivity, window.end());
    Instant spike = window.spike();
    Onset onset = spike != null ? Onset.spike(spike) : Onset.ofTrial(timeline, window);
    TrackedEpisode first = null;
    if (onset != null) {
      first = EpisodeRule.firstOfRun(timeline, progress, onset, window);
      episodes.add(first);
      follow(window, first.getUntil(), window.end(), window.end());
    }
    if (window.hasEnded(progress)) {
      trials.add(
          TrialRule.measure(timeline, progress, window, first == null ? null : first.getEpisode()));
    }
  }

  private void follow(@Nullable RunWindow window, Instant from, Instant to, Instant boundary) {
    Instant cursor = from;
    while (cursor.isBefore(to)) {
      Onset onset = Onset.first(timeline, window == null ? null : window.run(), cursor, to);
      if (onset == null) {
        return;
      }
      TrackedEpisode episode = EpisodeRule.follow(timeline, progress, onset, window, boundary);
      link(episode);
      episodes.add(episode);
      cursor = episode.getUntil();
      lastActivity = Instants.max(lastActivity, cursor);
    }
  }
}
