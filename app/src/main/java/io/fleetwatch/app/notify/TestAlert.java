package io.fleetwatch.app.notify;

import io.fleetwatch.app.config.NotifyConfig;
import io.fleetwatch.app.config.ReceiverConfig;
import io.fleetwatch.app.receivers.Links;
import io.fleetwatch.app.receivers.Message;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.streams.alerts.AlertIdentity;
import io.fleetwatch.streams.alerts.Concern;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Sends a test alert straight to each receiver, once, whatever its minimum severity. */
public final class TestAlert {
  /** What one receiver answered, with secrets removed. */
  public record Result(String place, String receiver, boolean accepted, String answer) {}

  private TestAlert() {}

  public static List<Result> run(
      NotifyConfig config, Severity severity, String publicUrl, Clock clock)
      throws InterruptedException {
    Concern concern =
        new Concern(
            severity,
            "Test alert from Fleetwatch",
            "Someone ran `fleetwatch alerts test`. Nothing is wrong.",
            Map.of(),
            "Check that this reached the right people, and that its link opens the live page.");
    Alert alert =
        new AlertIdentity(AlertKind.TEST, Map.of())
            .next(null, concern, clock.instant().truncatedTo(ChronoUnit.MILLIS))
            .orElseThrow();
    Links links = new Links(publicUrl);
    List<Result> results = new ArrayList<>();
    for (ReceiverConfig entry : config.receivers()) {
      Receiver receiver = Receiver.of(entry);
      Message message = receiver.message(alert, links, clock.instant());
      ReceiverReply answer = new Courier(receiver, clock).post(message);
      boolean quoted = answer.status() != 0 && !answer.text().isEmpty();
      results.add(
          new Result(
              entry.place(),
              receiver.name(),
              answer.accepted(),
              answer.brief() + (quoted ? " " + answer.text() : "")));
    }
    return results;
  }
}
