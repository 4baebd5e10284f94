package io.fleetwatch.app.notify;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static io.fleetwatch.schemas.alerts.Severity.CRITICAL;
import static io.fleetwatch.schemas.alerts.Severity.WARNING;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.receivers.Links;
import io.fleetwatch.app.silences.Silences;
import io.fleetwatch.app.testing.Inbox;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.Silence;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AlertmanagerFeedTest {
  private static final Instant NOW = Instant.parse("2026-03-01T12:00:00Z");
  private static final Clock CLOCK = Clock.fixed(NOW, ZoneOffset.UTC);
  private static final Duration NEVER = Duration.ofDays(1);

  @AutoClose private final Inbox inbox = new Inbox();
  private final Silences silences = new Silences();
  private boolean caughtUp = true;
  private final AlertmanagerPostings board = new AlertmanagerPostings(CLOCK, () -> caughtUp);

  @Test
  void aChangeOfSeverityEndsTheOldPosting() throws InterruptedException {
    AlertmanagerFeed feed = feed(NEVER);
    Incident leak = new Incident("chat", NOW.minusSeconds(60));
    put(leak.fire(WARNING));
    feed.step();
    put(leak.fire(CRITICAL));
    feed.step();
    feed.step();

    assertThat(inbox.requests())
        .hasSize(2)
        .allMatch(request -> request.path().endsWith("-path/api/v2/alerts"));
    assertThat(posted(1))
        .containsExactlyInAnyOrder("chat warning until 12:00", "chat critical until 12:04");
  }

  @Test
  void resendsByTheWallClockWhateverTheEventTime() throws InterruptedException {
    AlertmanagerFeed feed = feed(Duration.ZERO);
    put(new Incident("past", NOW.minus(Duration.ofDays(3))).fire(WARNING));
    put(new Incident("ahead", NOW.plus(Duration.ofHours(1))).fire(WARNING));
    feed.step();
    feed.step();

    assertThat(posted(1))
        .containsExactlyInAnyOrder("past warning until 12:04", "ahead warning until 12:04");
    assertThat(inbox.requests().get(1).json().findValuesAsText("startsAt"))
        .allMatch(start -> !Instant.parse(start).isAfter(NOW));
  }

  @Test
  void historyFiresNothingButARecentResolutionIsStillSent() throws InterruptedException {
    AlertmanagerFeed feed = feed(NEVER);
    Incident old = new Incident("old", NOW.minus(Duration.ofDays(3)));
    Incident recent = new Incident("recent", NOW.minusSeconds(62));
    caughtUp = false;
    put(old.fire(CRITICAL));
    feed.step();
    put(old.resolve());
    put(recent.fire(CRITICAL));
    put(recent.resolve());
    caughtUp = true;
    feed.step();

    assertThat(posted(0)).containsExactly("recent critical until 11:59");
  }

  @Test
  void aReplicaThatWasAwayGetsEverythingAgain() throws InterruptedException {
    AlertmanagerFeed feed = feed(NEVER);
    put(new Incident("first").fire(WARNING));
    feed.step();
    inbox.answering(body -> 503);
    put(new Incident("second").fire(WARNING));
    feed.step();
    inbox.answering(body -> 200);

    eventually(
        () -> {
          feed.step();
          assertThat(inbox.requests()).hasSize(3);
        });
    assertThat(posted(2))
        .containsExactlyInAnyOrder("first warning until 12:04", "second warning until 12:04");
  }

  @Test
  void aReplicaThatMissedASilenceGetsItBeforeTheAlert() throws InterruptedException {
    AlertmanagerFeed feed = feed(NEVER);
    silences.put(
        "s", new Silence("s", Map.of("deployment", "chat"), "Known", NOW, NOW.plus(NEVER)));
    inbox.answering(body -> 503);
    feed.step();
    inbox.answering(body -> 200);
    put(new Incident("chat", NOW).fire(CRITICAL));
    feed.step();

    assertThat(inbox.requests())
        .map(request -> request.path().replaceAll(".*/", "") + " " + request.status())
        .containsExactly("silences 503", "silences 200", "alerts 200");
  }

  private AlertmanagerFeed feed(Duration resend) {
    Receiver receiver =
        Receiver.of(
            ConfigFile.parse("alerts: {alertmanager: " + inbox.url() + "}")
                .notifier()
                .receivers()
                .get(0));
    return new AlertmanagerFeed(
        new ReceiverHealth(receiver, CLOCK, new SimpleMeterRegistry()),
        board,
        silences,
        new Links("http://watch"),
        CLOCK,
        resend);
  }

  private void put(Alert alert) {
    board.put(alert.getId(), alert);
  }

  private List<String> posted(int request) {
    return inbox
        .requests()
        .get(request)
        .json()
        .valueStream()
        .map(AlertmanagerFeedTest::brief)
        .toList();
  }

  private static String brief(JsonNode item) {
    return "%s %s until %s"
        .formatted(
            item.at("/labels/deployment").asText(),
            item.at("/labels/severity").asText(),
            item.path("endsAt").asText().substring(11, 16));
  }
}
