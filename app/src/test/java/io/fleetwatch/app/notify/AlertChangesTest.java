package io.fleetwatch.app.notify;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.silences.Silences;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.alerts.Silence;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AlertChangesTest {
  private static final Instant START = Instant.parse("2026-03-01T12:00:00Z");
  private static final Instant END = START.plusSeconds(3600);

  private final Silences silences = new Silences();
  private final AlertChanges changes = new AlertChanges(severity -> true, silences);
  private final Incident leak = new Incident("chat", START);

  @Test
  void whatFiresDuringASilenceIsToldOnceWhenThatEnds() {
    silence(Map.of("deployment", "chat"));

    assertThat(changes.add(leak.fire(Severity.WARNING))).isFalse();
    Alert latest = leak.fire(Severity.CRITICAL);
    assertThat(changes.add(latest)).isFalse();
    assertThat(released(END.minusSeconds(1))).isEmpty();
    assertThat(released(END)).containsExactly(latest);
    assertThat(released(END)).isEmpty();
  }

  @Test
  void anIncidentThatASilenceCoversWholeIsNeverTold() {
    silence(Map.of("kind", "greedy_violations"));

    assertThat(changes.add(leak.fire(Severity.CRITICAL))).isFalse();
    assertThat(changes.add(leak.resolve())).isFalse();
    assertThat(released(END)).isEmpty();
  }

  @Test
  void whoHeardOfAnIncidentHearsOfItsEndAndHowBadItWas() {
    assertThat(changes.add(leak.fire(Severity.CRITICAL))).isTrue();
    silence(Map.of("deployment", "chat"));

    assertThat(changes.add(leak.fire(Severity.WARNING))).isFalse();
    Alert resolved = leak.resolve();
    assertThat(changes.add(resolved)).isTrue();
    assertThat(resolved.getDescription())
        .contains("all were clean", "was critical")
        .doesNotContain("In full");
    assertThat(resolved.getAction()).doesNotContain("Restart it");
  }

  @Test
  void aSilenceCoversOnlyWhatHasAllOfItsValues() {
    silence(Map.of("deployment", "chat", "kind", "source_quiet"));

    assertThat(changes.add(leak.fire(Severity.CRITICAL))).isTrue();
  }

  private Stream<Alert> released(Instant time) {
    return changes.release(id -> true, time).stream().map(AlertChanges.Released::alert);
  }

  private void silence(Map<String, String> match) {
    silences.put("s", new Silence("s", match, "Known", START, END));
  }
}
