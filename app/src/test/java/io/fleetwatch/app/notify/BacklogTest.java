package io.fleetwatch.app.notify;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.silences.Silences;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.alerts.Silence;
import io.fleetwatch.streams.alerts.AlertIdentity;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An alert fires in a silence that ends at 100 s, and notifiers take over from each other. */
class BacklogTest {
  private static final Instant START = Instant.parse("2026-03-01T12:00:00Z");

  private final Silences silences = new Silences();
  private final List<Alert> topic = new ArrayList<>();
  private final Alert fired = new Incident("chat", START).fire(Severity.WARNING);
  private OffsetAndMetadata place = new OffsetAndMetadata(0);

  @BeforeEach
  void fireInASilence() {
    silence(0, 100);
    topic.add(fired);
    assertThat(sentByANewNotifier(50)).isEmpty();
  }

  @Test
  void whatASilenceKeptBackIsNotSentAgainByASuccessor() {
    assertThat(sentByANewNotifier(110)).containsExactly(fired);
    assertThat(sentByANewNotifier(120)).isEmpty();
  }

  @Test
  void whatWasReleasedButNotDeliveredIsSentByASuccessor() {
    place = takeOver(110).place();

    assertThat(sentByANewNotifier(120)).containsExactly(fired);
  }

  @Test
  void itsEndIsToldThoughItFallsInALaterSilence() {
    assertThat(sentByANewNotifier(110)).containsExactly(fired);
    silence(200, 300);
    topic.add(changed(210, Severity.WARNING));
    assertThat(sentByANewNotifier(220)).isEmpty();
    Alert resolved = AlertIdentity.ended(fired, "It mended.", at(230));
    topic.add(resolved);

    assertThat(sentByANewNotifier(240)).containsExactly(resolved);
  }

  @Test
  void aTurnForTheWorseInALaterSilenceIsToldWhenThatEnds() {
    assertThat(sentByANewNotifier(110)).containsExactly(fired);
    silence(200, 300);
    Alert worse = changed(210, Severity.CRITICAL);
    topic.add(worse);

    assertThat(sentByANewNotifier(220)).isEmpty();
    assertThat(sentByANewNotifier(310)).containsExactly(worse);
  }

  @Test
  void silencesThatOverlapActAsOne() {
    silence(90, 200);

    assertThat(sentByANewNotifier(110)).isEmpty();
    assertThat(sentByANewNotifier(210)).containsExactly(fired);
  }

  private List<Alert> sentByANewNotifier(int second) {
    Backlog backlog = takeOver(second);
    List<Alert> sent = new ArrayList<>();
    while (backlog.isWaiting()) {
      sent.add(backlog.first());
      backlog.removeFirst();
    }
    place = backlog.place();
    return sent;
  }

  private Backlog takeOver(int second) {
    Backlog backlog = new Backlog(place, new AlertChanges(severity -> true, silences));
    for (int offset = 0; offset < topic.size(); offset++) {
      backlog.add(offset, fired.getId(), topic.get(offset));
    }
    backlog.readTo(topic.size());
    backlog.releaseSilenced(at(second));
    return backlog;
  }

  private Alert changed(int second, Severity severity) {
    return Alert.newBuilder(fired).setSeverity(severity).setUpdatedAt(at(second)).build();
  }

  private void silence(int from, int to) {
    String id = "from-" + from;
    silences.put(id, new Silence(id, Map.of("deployment", "chat"), "Known", at(from), at(to)));
  }

  private static Instant at(int second) {
    return START.plusSeconds(second);
  }
}
