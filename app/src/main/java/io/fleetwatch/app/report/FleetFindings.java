package io.fleetwatch.app.report;

import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.LagSpread;
import io.fleetwatch.streams.elasticity.CapacityStep;
import io.fleetwatch.streams.elasticity.CapacitySteps;
import io.fleetwatch.streams.elasticity.Elasticity;
import io.fleetwatch.streams.elasticity.ScaleIns;
import io.fleetwatch.streams.lag.Incident;
import io.fleetwatch.streams.lag.LagPlayback;
import io.fleetwatch.streams.lag.Recomputation;
import io.fleetwatch.streams.lag.rules.LagWindows;
import io.fleetwatch.streams.lag.rules.Timeline;
import io.fleetwatch.streams.lag.state.LagSettings;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What the live rules make of one fleet's past. It holds none of the facts, so that a report on
 * many fleets needs the memory of one.
 *
 * @param elasticity null if the need was never known
 */
public record FleetFindings(
    FleetId fleet,
    Instant from,
    Instant to,
    List<Episode> episodes,
    List<Incident> incidents,
    Coverage coverage,
    @Nullable Elasticity elasticity,
    ScaleIns scaleIns,
    @Nullable Double pricePerHour,
    List<String> caveats,
    CapacityChart chart) {

  /** The gravest that applies. Only the last says that all was well. */
  enum Status {
    PAGED,
    NOT_JUDGED,
    PARTLY_JUDGED,
    WARNED,
    HEALTHY;

    String word() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** A price that is given replaces the input's own. */
  public static FleetFindings of(FleetPast past, LagSettings settings, @Nullable Double price) {
    List<Incident> incidents = LagPlayback.incidentsOf(past.reports(), settings);
    Timeline timeline = Timeline.of(past.fleet(), past.reports());
    List<Episode> episodes = Recomputation.episodesOf(timeline);
    List<CapacityStep> steps = CapacitySteps.of(timeline, past.from(), past.to());
    return new FleetFindings(
        past.fleet(),
        past.from(),
        past.to(),
        episodes,
        incidents,
        Coverage.of(timeline, steps),
        Elasticity.of(steps).orElse(null),
        ScaleIns.of(steps),
        price != null ? price : past.pricePerHour(),
        past.caveats(),
        CapacityChart.of(steps, past.from(), past.to()));
  }

  /** Whether the data allowed no conclusion at all. */
  public boolean isInconclusive() {
    return status() == Status.NOT_JUDGED;
  }

  Status status() {
    if (pages() > 0) {
      return Status.PAGED;
    } else if (coverage.judgedShare() == 0) {
      return Status.NOT_JUDGED;
    } else if (!coverage.doubts().isEmpty()) {
      return Status.PARTLY_JUDGED;
    }
    return incidents.isEmpty() ? Status.HEALTHY : Status.WARNED;
  }

  long pages() {
    return incidents.stream().filter(Incident::paged).count();
  }

  @Nullable LagSpread decisionLag() {
    return LagWindows.spread(episodes, Episode::getDecisionLagSeconds);
  }

  @Nullable LagSpread availabilityLag() {
    return LagWindows.spread(episodes, Episode::getAvailabilityLagSeconds);
  }

  @Nullable LagSpread scaleInLag() {
    return LagWindows.spread(scaleIns.lagSeconds());
  }

  @Nullable Double idleCost() {
    return elasticity == null || pricePerHour == null
        ? null
        : elasticity.idleInstanceHours() * pricePerHour;
  }
}
