package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.state.Feed;
import io.fleetwatch.schemas.state.SourceWatch;
import io.fleetwatch.streams.alerts.Concern;
import java.time.Instant;
import java.util.Map;

/**
 * When a deployment's source has gone quiet. It looks at the deployment as a whole, so replicas may
 * come and go. All times are by the wall clock.
 */
record QuietRule(TokenAlertSettings settings) {
  /** Pushed exchanges are steady while no gap is longer than the allowed silence over this. */
  private static final int GAPS = 3;

  void observe(SourceWatch watch, Feed feed, long now) {
    if (feed == Feed.STANDING) {
      watch.setStanding(true);
      watch.setEstablished(true);
      watch.setHeard(now);
    } else if (feed == Feed.PUSHED && !watch.getStanding()) {
      long allowed = settings.quietAfter().toMillis();
      if (now - watch.getHeard() > allowed / GAPS) {
        watch.setSteadySince(now);
        watch.setEstablished(watch.getEstablished() && watch.getAlert() == null);
      }
      watch.setEstablished(watch.getEstablished() || now - watch.getSteadySince() >= allowed);
      watch.setHeard(now);
    }
  }

  /**
   * Whether the source is quiet.
   *
   * @param listeningSince when this task started; the audit's own downtime is not the source's
   */
  boolean isQuiet(SourceWatch watch, long listeningSince, long now) {
    long since =
        watch.getAlert() == null ? Math.max(watch.getHeard(), listeningSince) : watch.getHeard();
    return watch.getEstablished() && now - since >= settings.quietAfter().toMillis();
  }

  Concern concern(SourceWatch watch, String deployment) {
    Instant heard = Instant.ofEpochMilli(watch.getHeard());
    return new Concern(
        Severity.WARNING,
        "No tokens are arriving from " + deployment,
        "Nothing has arrived from any replica of %s since %s, so a leak there would go unseen."
            .formatted(deployment, heard),
        Map.of("last_heard", heard.toString()),
        watch.getStanding()
            ? "Check that the deployment has traffic, and that its tap or Data Capture follower"
                + " runs and can reach Kafka: `fleetwatch doctor` tests both."
            : "Check the service that publishes this deployment's exchanges.");
  }
}
