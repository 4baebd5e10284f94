package io.fleetwatch.streams.lag.alerts;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.streams.alerts.Concern;
import io.fleetwatch.streams.lag.rules.Instants;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells when a poller has stopped sending what it promised. */
final class QuietSourceRule {
  /** Metrics heard of this recently are still arriving. */
  private static final Duration METRICS_IN_FLIGHT =
      FleetAlertSettings.LONGEST_METRIC_INTERVAL.plusMinutes(1);

  /** Metrics and activities are read less often than counts. */
  private static final int SLOWER_SOURCES = 3;

  private static final String ADVICE =
      "Run `fleetwatch doctor` and read the poller's log: look for expired credentials, a missing permission, throttling or a deleted fleet.";

  private QuietSourceRule() {}

  static void review(
      FleetView fleet, FleetAlertSettings settings, FiringAlerts firing, Instant listeningSince) {
    FleetView.Polling polling = fleet.polling();
    String failure = fleet.status().getPollFailure();
    if (failure != null && fleet.status().getLastPoll() == null) {
      firing.set(AlertKind.SOURCE_QUIET, neverPolled(firing.fleet(), failure));
      return;
    }
    Duration patience = Instants.longer(settings.quietAfter(), polling.threeIntervals());
    Concern concern = null;
    if (polling.interval() != null && polling.pollHeard().plus(patience).isBefore(fleet.now())) {
      concern = quiet(firing.fleet(), Topics.CAPACITY, polling.pollHeard(), failure);
    } else if (polling.interval() != null) {
      patience = patience.multipliedBy(SLOWER_SOURCES);
      concern = firstSilent(fleet, patience);
    }
    boolean wasPolledLive = !fleet.polled().plus(FleetAlerts.RECENT).isBefore(polling.pollHeard());
    if (firing.get(AlertKind.SOURCE_QUIET) != null
        || (wasPolledLive && listeningSince.plus(patience).isBefore(fleet.now()))) {
      firing.set(AlertKind.SOURCE_QUIET, concern);
    }
  }

  private static @Nullable Concern firstSilent(FleetView fleet, Duration patience) {
    for (FleetView.PromisedTopic promised : fleet.polling().promised()) {
      Duration wait =
          promised.topic().equals(Topics.METRICS)
              ? Instants.longer(patience, METRICS_IN_FLIGHT)
              : patience;
      if (Instants.max(promised.silentSince(), promised.promisedSince())
          .plus(wait)
          .isBefore(fleet.now())) {
        return quiet(fleet.status().getFleet(), promised.topic(), promised.silentSince(), null);
      }
    }
    return null;
  }

  private static Concern neverPolled(FleetId fleet, String failure) {
    return new Concern(
        Severity.WARNING,
        fleet.getResource() + " has never been polled",
        "Every attempt to poll the fleet has failed, so nothing is known of it."
            + FleetEvidence.quoting("The poller says", failure),
        new FleetEvidence().put("source", Topics.CAPACITY.name()).put("cause", failure).values(),
        ADVICE);
  }

  private static Concern quiet(
      FleetId fleet, Topic<?> source, Instant since, @Nullable String failure) {
    String what = source.equals(Topics.CAPACITY) ? "capacity polls" : source.name();
    Instant shown = since.truncatedTo(ChronoUnit.SECONDS);
    return new Concern(
        Severity.WARNING,
        "No %s are arriving for %s".formatted(what, fleet.getResource()),
        "No %s have arrived since %s, so a policy that fails to scale may go unnoticed."
                .formatted(what, shown)
            + FleetEvidence.quoting("The poller says", failure),
        Map.of("source", source.name(), "silent_since", shown.toString()),
        ADVICE);
  }
}
