package io.fleetwatch.streams.lag.state;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.streams.lag.alerts.FiringAlerts;
import io.fleetwatch.streams.lag.alerts.FleetAlerts;
import io.fleetwatch.streams.lag.alerts.FleetView;
import io.fleetwatch.streams.lag.rules.FactTable;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.LoadSilence;
import io.fleetwatch.streams.lag.rules.Timeline;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.plumbing.Rejection;
import io.fleetwatch.streams.plumbing.RuleFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * One turn of work on one fleet: it takes a report or lets time pass, derives what is stale, and
 * reviews the alerts. The topology and a playback both work through this.
 *
 * <p>A revision normally follows its record at once. One that reads many facts, as in a replay or
 * an episode that lasts for hours, waits until enough records or time have gone by to pay for it,
 * which keeps the cost per record constant.
 */
public final class FleetTurn {
  static final int MOST_READS = 50_000;

  private static final int FREE_READS = 500;
  private static final int READS_PER_ARRIVAL = 20;
  private static final Duration LONGEST_DEFERRAL = Duration.ofSeconds(10);
  private static final Duration REPEAT_WAIT_PER_READ = Duration.ofMillis(50);

  /**
   * A fleet that is set aside is tried again this often, since its facts or our code may change.
   */
  private static final Duration RETRY_AFTER = Duration.ofMinutes(5);

  private final Fleet fleet;
  private final FleetState state;
  private final CountedFacts facts;
  private final Outlet outlet;
  private final Instant now;
  private final List<?> status;
  private boolean isNew;
  private @Nullable Instant revisionDue;

  /**
   * A turn that changes {@code state} in place.
   *
   * @param revisionDue as the fleet's last turn left it, or null if that is not known
   */
  public FleetTurn(
      FleetState state,
      FactTable facts,
      LagSettings settings,
      Outlet outlet,
      Instant now,
      @Nullable Instant revisionDue) {
    this.state = state;
    this.facts = new CountedFacts(facts);
    this.fleet = new Fleet(state, new Timeline(state.getStatus().getFleet(), this.facts), settings);
    this.outlet = outlet;
    this.now = now;
    this.revisionDue = revisionDue;
    this.status = statusFields();
  }

  public static FleetState newState(FleetId id, Instant now) {
    return Fleet.newState(id, now);
  }

  /** Takes a record of one of the five topics, unless it is too late. */
  public Optional<Rejection> take(SpecificRecord record, Instant received) {
    FleetReport report = FleetReport.of(record);
    Optional<Rejection> late = fleet.lateness(report);
    if (late.isPresent()) {
      return late;
    }
    isNew = state.getSources().isEmpty() && state.getFailureHeard() == null;
    int cost = state.getLastCost();
    boolean repeats = cost > FREE_READS && RepeatedReports.isOne(report, fleet, now);
    fleet.accept(report, record instanceof CapacityReport polls ? polls : null, received, now);
    state.setArrivals(state.getArrivals() + 1 + report.entries().size());
    if (cost <= FREE_READS + (long) READS_PER_ARRIVAL * state.getArrivals()) {
      revise();
    }
    if (fleet.staleness().from() != null) {
      Instant due =
          now.plus(repeats ? REPEAT_WAIT_PER_READ.multipliedBy(state.getLastCost()) : usualWait());
      revisionDue = revisionDue == null ? due : Instants.min(revisionDue, due);
    }
    return Optional.empty();
  }

  /** Derives what is stale, or as much of it as fits in one turn. */
  public void revise() {
    if (isSetAside()) {
      return;
    }
    state.setArrivals(0);
    Instant stale = fleet.staleness().from();
    if (stale != null) {
      Revision revision = new Revision(fleet, outlet);
      while (stale != null && facts.reads() < MOST_READS) {
        revision.step(stale);
        stale = fleet.staleness().from();
      }
      state.setLastCost(facts.reads());
    }
    revisionDue = stale == null ? null : now;
  }

  /**
   * Publishes the fleet's status and alerts, where they have changed.
   *
   * @param listeningSince since when input has been read without a backlog
   * @return when to {@link #revise} if no record comes first, or null if nothing is stale
   */
  public @Nullable Instant finish(Instant listeningSince) {
    if (isNew || !status.equals(statusFields())) {
      outlet.put(Topics.FLEET_STATUS, state.getStatus());
    }
    Instant setAsideAt = state.getSetAsideAt();
    if (setAsideAt != null && isSetAside()) {
      return setAsideAt.plus(RETRY_AFTER);
    }
    state.setSetAsideAt(null);
    FleetAlerts.review(view(), fleet.settings().alerts(), firing(), listeningSince);
    if (fleet.staleness().from() == null) {
      return null;
    }
    return revisionDue != null ? revisionDue : now.plus(usualWait());
  }

  /** For a while the fleet's facts are kept, but no rule runs on them. */
  void setAside(RuleFailure failure) {
    state.setSetAsideAt(now);
    FleetAlerts.setAside(firing(), failure.detail());
  }

  void resolveAlerts() {
    firing().resolveAll();
  }

  boolean isSetAside() {
    Instant since = state.getSetAsideAt();
    return since != null && now.isBefore(since.plus(RETRY_AFTER));
  }

  Fleet fleet() {
    return fleet;
  }

  int reads() {
    return facts.reads();
  }

  private Duration usualWait() {
    return Instants.shorter(Duration.ofMillis(state.getLastCost()), LONGEST_DEFERRAL);
  }

  private FiringAlerts firing() {
    return new FiringAlerts(state, now, alert -> outlet.put(Topics.ALERTS, alert));
  }

  private FleetView view() {
    TopicProgress topics = fleet.topics();
    PollerPromises promises = fleet.promises();
    List<FleetView.PromisedTopic> promised = new ArrayList<>(2);
    for (Topic<?> topic : promises.topics()) {
      Instant heard = topics.of(topic).getHeard();
      promised.add(
          new FleetView.PromisedTopic(
              topic,
              heard.equals(Instants.BEGINNING) ? state.getFirstSeen() : heard,
              promises.since(topic)));
    }
    return new FleetView(
        fleet.timeline(),
        state.getStatus(),
        state.getLastEpisode(),
        fleet.staleness().from() != null,
        state.getWatch(),
        new LoadSilence.Metrics(state.getLoadThrough(), topics.mark(Topics.METRICS)),
        new FleetView.Polling(
            promises.pollInterval(),
            promises.isRetired(),
            topics.of(Topics.CAPACITY).getHeard(),
            Instants.max(
                topics.heard(), requireNonNullElse(state.getFailureHeard(), Instants.BEGINNING)),
            promised),
        now);
  }

  /** What can change in the status, as a snapshot that is cheaper to take than a deep copy. */
  private List<?> statusFields() {
    FleetStatus status = state.getStatus();
    return Arrays.asList(
        status.getLastPoll(),
        status.getPolicy(),
        status.getLastEpisode(),
        status.getLastVerdict(),
        status.getPollFailure(),
        status.getSignalThrough(),
        status.getRetired(),
        Map.copyOf(status.getOutcomes()),
        status.getOverLimit());
  }
}
