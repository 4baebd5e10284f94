package io.fleetwatch.app.notify;

import io.fleetwatch.app.receivers.AlertmanagerFormat;
import io.fleetwatch.app.silences.Silences;
import io.fleetwatch.schemas.alerts.Silence;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Mirrors the silences in one Alertmanager, which would take an alert that was merely kept from it
 * for resolved. Each is a short lease that is renewed, so none outlives ours for long.
 */
final class AlertmanagerSilences {
  private static final Logger LOG = LoggerFactory.getLogger(AlertmanagerSilences.class);
  private static final Duration LEASE = Duration.ofMinutes(3);
  private static final Pattern THEIR_ID = Pattern.compile("\"silenceID\":\\s*\"([\\w-]+)\"");

  private record Lease(@Nullable String theirId, Instant renewAt) {}

  private final Receiver receiver;
  private final Courier courier;
  private final Silences silences;
  private final Clock clock;
  private final Map<String, Lease> leases = new HashMap<>();

  AlertmanagerSilences(Receiver receiver, Silences silences, Clock clock) {
    this.receiver = receiver;
    this.courier = new Courier(receiver, clock);
    this.silences = silences;
    this.clock = clock;
  }

  /**
   * A failure is only logged, since it must not hold up the alerts.
   *
   * @param alertsFollow whether alerts are about to be posted, so that a silence which it has not
   *     taken can't wait for its turn
   */
  void renew(boolean alertsFollow) throws InterruptedException {
    Instant now = clock.instant();
    List<Silence> active = silences.activeAt(now);
    leases.keySet().retainAll(active.stream().map(Silence::getId).toList());
    for (Silence silence : active) {
      Lease lease = leases.getOrDefault(silence.getId(), new Lease(null, now));
      if (!lease.renewAt().isAfter(now) || (alertsFollow && lease.theirId() == null)) {
        Instant until = Collections.min(List.of(silence.getEndsAt(), now.plus(LEASE)));
        ReceiverReply reply =
            courier.post(
                receiver.url().resolve("silences"),
                AlertmanagerFormat.silence(silence, lease.theirId(), until));
        Matcher id = THEIR_ID.matcher(reply.text());
        if (!reply.accepted()) {
          LOG.warn(
              "Alertmanager did not take a silence: receiver={} answer=\"{}\"",
              receiver,
              reply.brief());
        }
        leases.put(
            silence.getId(),
            new Lease(id.find() ? id.group(1) : null, now.plus(AlertmanagerFeed.RESEND)));
      }
    }
  }
}
