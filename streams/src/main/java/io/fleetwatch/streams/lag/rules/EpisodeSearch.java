package io.fleetwatch.streams.lag.rules;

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
    follow(null, cursor, to, timeline.next(to, FactKind.RUN));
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

  private void run(RunWindow window) {
    lastActivity = Instants.max(lastActivity, window.end());
    Instant spike = window.spike();
    Onset onset =
        spike != null
            ? Onset.spike(spike)
            : Onset.first(timeline, window.run(), window.start(), window.end());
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
      episodes.add(episode);
      cursor = episode.getUntil();
      lastActivity = Instants.max(lastActivity, cursor);
    }
  }
}
