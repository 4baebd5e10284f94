package io.fleetwatch.app.web.views;

import io.fleetwatch.app.cluster.CommittedRecord;
import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.app.config.ViewsConfig;
import io.fleetwatch.app.silences.Silences;
import io.fleetwatch.app.web.views.View.Traits;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.alerts.Silence;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.TokenWindow;
import io.fleetwatch.schemas.drift.ReplicaComparison;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.lag.LagWindow;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.streams.lag.Admission;
import io.fleetwatch.streams.lag.state.LagSettings;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;

/** Every view, and the topic that feeds each. */
public final class Views {
  private static final Duration STALE_AFTER = Duration.ofSeconds(20);

  /** The topic keeps every incident of an alert for this long, and afterwards only its last. */
  private static final Duration INCIDENTS_KEPT = Duration.ofDays(7);

  final View<Finding> violations;
  final View<TokenWindow> tokenWindows;
  final View<TokenTotal> replicas;
  final View<ReplicaComparison> drift;
  final View<Episode> episodes;
  final View<LagWindow> lagWindows;
  final View<FleetStatus> fleets;
  final View<Trial> trials;
  final View<Ranking> rankings;
  final View<Alert> alerts;
  final View<Alert> incidents;
  final View<Silence> silenceList;
  final Silences silences = new Silences();
  final View<DeadLetter> deadLetters;
  final FleetTimelines timelines;

  private final ViewsConfig config;
  private final Clock clock;
  private final Follower follower;
  private final Admission admission;
  private final Instant horizon;
  private final Map<Topic<?>, List<View<?>>> fedSinceHorizon = new HashMap<>();

  private Instant sweepAt = Instant.EPOCH;

  /** Subscribes the follower, which the caller then starts. */
  public Views(ViewsConfig config, LagSettings lag, Clock clock, Follower follower) {
    this.admission = new Admission(lag);
    this.config = config;
    this.clock = clock;
    this.follower = follower;
    this.horizon = clock.instant().minus(config.retention());

    tokenWindows =
        history(
            Topics.TOKEN_WINDOWS,
            config.maxItems(),
            w -> Traits.event(Span.lasting(w.getStart(), w.getWindowSeconds()), w.getDeployment()));
    episodes =
        history(
            Topics.EPISODES,
            config.maxOtherItems(),
            e -> Traits.event(spanOf(e), Keys.of(e.getFleet())));
    lagWindows =
        history(
            Topics.LAG_WINDOWS,
            config.maxOtherItems(),
            w ->
                Traits.event(
                    Span.lasting(w.getStart(), w.getWindowSeconds()), Keys.of(w.getFleet())));

    replicas = table(Topics.TOKEN_TOTALS, t -> Traits.standing(Span.ALL, t.getDeployment()));
    drift = table(Topics.DRIFT, c -> Traits.standing(Span.ALL, c.getDeployment()));
    fleets =
        table(Topics.FLEET_STATUS, f -> Traits.standing(Span.ALL, f.getFleet().getNamespace()));
    trials =
        table(
            Topics.TRIALS,
            t -> Traits.standing(Span.between(t.getStart(), t.getEnd()), t.getStudy()));
    rankings = table(Topics.RANKINGS, r -> Traits.standing(Span.at(r.getTime()), r.getStudy()));
    alerts = view(config.maxOtherItems(), alert -> traitsOf(alert).weighing(alert));
    incidents = new View<>(Views::traitsOfIncident, INCIDENTS_KEPT, config.maxOtherItems(), clock);
    follower.on(Topics.ALERTS, this::addAlert);
    silenceList =
        view(
            config.maxOtherItems(),
            s -> Traits.standing(Span.between(s.getStartsAt(), s.getEndsAt()), "").weighing(s));
    follower.on(
        Topics.SILENCES,
        entry -> {
          silences.put(entry.key(), entry.value());
          silenceList.put(entry.key(), entry.value(), entry.received());
        });

    violations = view(config.maxItems(), Finding::traits);
    recent(
        Topics.VIOLATIONS,
        List.of(violations),
        (batch, received) ->
            Finding.takeFrom(batch).forEach(f -> violations.put(f.key(), f, received)));
    deadLetters =
        view(
            config.maxOtherItems(),
            d -> Traits.event(Span.at(d.getTime()), d.getTopic()).weighing(d));
    recent(Topics.DEAD_LETTERS, List.of(deadLetters), this::addDeadLetter);

    timelines =
        new FleetTimelines(config, clock, fleet -> fleets.get(fleet).map(FleetStatus::getPolicy));
    reports(Topics.METRICS, timelines::add);
    reports(Topics.CAPACITY, timelines::add);
    reports(Topics.ACTIVITIES, timelines::add);
    reports(Topics.RUNS, timelines::add);
  }

  public Silences silences() {
    return silences;
  }

  Instant now() {
    return clock.instant();
  }

  /** Whether the views can be read. From then on, they also know what was too old to read in. */
  boolean caughtUp() {
    if (!follower.caughtUp()) {
      return false;
    }
    fedSinceHorizon.forEach(
        (topic, views) -> {
          if (follower.skipped(topic)) {
            views.forEach(view -> view.lostBefore(horizon.toEpochMilli()));
          }
        });
    return true;
  }

  /** Whether newer findings may exist that Kafka has not let us read. */
  boolean stale() {
    return follower.silence().compareTo(STALE_AFTER) > 0;
  }

  /** For items made from another view's, which bounds them already. */
  <T> View<T> derived(Function<T, Traits> traits) {
    return view(Integer.MAX_VALUE, traits);
  }

  private <T> View<T> view(int capacity, Function<T, Traits> traits) {
    return new View<>(traits, config.retention(), capacity, clock);
  }

  /** For a topic whose records older than the retention need not even be read. */
  private <T extends SpecificRecord> View<T> history(
      Topic<T> topic, int capacity, Function<T, Traits> traits) {
    View<T> view = upserts(topic, horizon, capacity, traits);
    fedSinceHorizon.put(topic, List.of(view));
    return view;
  }

  /** For a topic in which an old record may still be the current one. */
  private <T extends SpecificRecord> View<T> table(Topic<T> topic, Function<T, Traits> traits) {
    return upserts(topic, Instant.EPOCH, config.maxOtherItems(), traits);
  }

  private <T extends SpecificRecord> View<T> upserts(
      Topic<T> topic, Instant since, int capacity, Function<T, Traits> traits) {
    View<T> view = view(capacity, value -> traits.apply(value).weighing(value));
    follower.on(topic, since, entry -> view.put(entry.key(), entry.value(), entry.received()));
    return view;
  }

  private <T extends SpecificRecord> void recent(
      Topic<T> topic, List<View<?>> fed, BiConsumer<T, Instant> handler) {
    fedSinceHorizon.put(topic, fed);
    follower.on(
        topic,
        horizon,
        entry -> {
          T value = entry.value();
          if (value != null) {
            handler.accept(value, entry.received());
          }
        });
  }

  /** These are inputs, so what the topology refuses must be left out here too. */
  private <T extends SpecificRecord> void reports(Topic<T> topic, BiConsumer<T, Instant> handler) {
    recent(
        topic,
        timelines.views(),
        (report, received) -> {
          if (admission.check(report, received).isEmpty()) {
            admission.note(report, received);
            handler.accept(report, received);
          }
          if (received.isAfter(sweepAt)) {
            admission.forgetIdle(received);
            sweepAt = received.plus(Duration.ofHours(1));
          }
        });
  }

  private void addAlert(CommittedRecord<Alert> entry) {
    Alert alert = entry.value();
    alerts.put(entry.key(), alert, entry.received());
    if (alert != null) {
      incidents.put(
          alert.getId() + "@" + alert.getStartedAt().toEpochMilli(), alert, entry.received());
    }
  }

  /** The bytes could be anything, a prompt included, so they stay in Kafka. */
  private void addDeadLetter(DeadLetter letter, Instant received) {
    letter.setValue(ByteBuffer.allocate(0));
    letter.setSchemaHeader(null);
    deadLetters.put(
        Keys.join(letter.getTopic(), letter.getPartition(), letter.getOffset()), letter, received);
  }

  /** From the onset to its end, or to the last thing that it measures. */
  private static Span spanOf(Episode episode) {
    if (!episode.getSettled()
        && episode.getOutcome() != Outcome.SUBSIDED
        && episode.getAvailabilityLagSeconds() == null) {
      return Span.from(episode.getOnset());
    }
    double longest =
        Stream.of(
                episode.getDurationSeconds(),
                episode.getDecisionLagSeconds(),
                episode.getAvailabilityLagSeconds(),
                episode.getOverLimit() ? (Double) episode.getLimitSeconds() : null)
            .filter(Objects::nonNull)
            .reduce(0.0, Math::max);
    return Span.lasting(episode.getOnset(), longest);
  }

  /** Grouped by alert, so that one which flaps can't push out the history of the others. */
  private static Traits traitsOfIncident(Alert alert) {
    Traits own = traitsOf(alert);
    return new Traits(own.span(), alert.getId(), 1, own.ages()).weighing(alert);
  }

  private static Traits traitsOf(Alert alert) {
    String state = Records.word(alert.getState());
    if (alert.getState() == AlertState.FIRING) {
      return Traits.standing(Span.from(alert.getStartedAt()), state);
    }
    Instant end = Objects.requireNonNullElse(alert.getResolvedAt(), alert.getUpdatedAt());
    return Traits.event(Span.between(alert.getStartedAt(), end), state);
  }
}
