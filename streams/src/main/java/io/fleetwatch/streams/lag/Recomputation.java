package io.fleetwatch.streams.lag;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.LagWindow;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.schemas.state.TrialMeasurement;
import io.fleetwatch.streams.lag.rules.EpisodeSearch;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.LagWindows;
import io.fleetwatch.streams.lag.rules.MemoryFacts;
import io.fleetwatch.streams.lag.rules.Progress;
import io.fleetwatch.streams.lag.rules.Timeline;
import io.fleetwatch.streams.study.Study;
import io.fleetwatch.streams.study.StudyLimits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.specific.SpecificRecord;

/**
 * What the lag topology settles on, computed from its input by the same rules with no broker.
 *
 * @param episodes by fleet, then onset
 * @param studies by namespace, then name
 */
public record Recomputation(List<Episode> episodes, List<Study> studies) {
  /** With the limits that the runs themselves state. */
  public static Recomputation of(List<? extends SpecificRecord> reports) {
    return of(reports, StudyLimits.UNSET);
  }

  /**
   * Takes the reports to be all that there will ever be, so every result is settled.
   *
   * @param reports records of the five fleet topics, in any order
   * @param overrides limits that replace those the runs state
   */
  public static Recomputation of(List<? extends SpecificRecord> reports, StudyLimits overrides) {
    Map<String, Timeline> timelines = new TreeMap<>();
    for (SpecificRecord record : reports) {
      FleetReport report = FleetReport.of(record);
      Timeline timeline =
          timelines.computeIfAbsent(
              Keys.of(report.fleet()), key -> new Timeline(report.fleet(), new MemoryFacts()));
      report.entries().forEach(timeline::merge);
    }
    List<Episode> episodes = new ArrayList<>();
    Map<String, List<TrialMeasurement>> studies = new TreeMap<>();
    for (Timeline timeline : timelines.values()) {
      EpisodeSearch findings = search(timeline);
      findings.episodes().forEach(tracked -> episodes.add(tracked.getEpisode()));
      for (TrialMeasurement trial : findings.trials()) {
        studies.computeIfAbsent(Study.keyOf(trial), key -> new ArrayList<>()).add(trial);
      }
    }
    return new Recomputation(
        List.copyOf(episodes),
        studies.values().stream().map(trials -> Study.of(trials, overrides)).toList());
  }

  /** The episodes of one fleet, whose timeline is taken to be whole. */
  public static List<Episode> episodesOf(Timeline timeline) {
    return search(timeline).episodes().stream().map(TrackedEpisode::getEpisode).toList();
  }

  private static EpisodeSearch search(Timeline timeline) {
    CapacityPoll last = timeline.before(FactKind.POLL, Instants.FOREVER);
    Progress progress = Progress.finished(last == null ? Instants.BEGINNING : last.getTime());
    return new EpisodeSearch(timeline, progress, Instants.BEGINNING, Instants.FOREVER);
  }

  public List<Trial> trials() {
    return studies.stream().flatMap(study -> study.trials().stream()).toList();
  }

  public List<Ranking> rankings() {
    return studies.stream().map(Study::ranking).toList();
  }

  public List<LagWindow> windows(Duration size) {
    return LagWindows.of(episodes, size);
  }
}
