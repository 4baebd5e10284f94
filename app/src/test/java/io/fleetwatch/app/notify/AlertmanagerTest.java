package io.fleetwatch.app.notify;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Inbox;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.alerts.Silence;
import io.fleetwatch.simulator.llm.MixedTraffic;
import io.fleetwatch.simulator.llm.SimulatedLlm;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Programs;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real Alertmanager on the shipped configuration, with stand-ins for PagerDuty and Slack. */
class AlertmanagerTest {
  private static final Path SHIPPED = Path.of("../deploy/alertmanager/alertmanager.yml");
  private static final Role[] ROLES = {Role.TAP, Role.STREAMS, Role.NOTIFY};

  @AutoClose private final Inbox pagerDuty = new Inbox();
  @AutoClose private final Inbox slack = new Inbox();

  @Test
  void aRealLeakPagesAndResolvesAndReachesAWebhookThatWasDownThroughARestart() throws Exception {
    int port = Ports.free();
    int hookPort = Ports.free();
    URI tap = URI.create("http://127.0.0.1:" + Ports.free());
    MixedTraffic traffic = new MixedTraffic(32, 8, 50, 1.0);
    try (Child alertmanager = alertmanager(port);
        SimulatedLlm server = new SimulatedLlm("sim", 1, Duration.ofMillis(1))) {
      String yaml =
          """
          deployments:
            - {name: chat, defaults: {}, tap: {listen: "%s", upstream: "%s", replica: pod-1}}
          alerts:
            alertmanager: ["http://127.0.0.1:%s"]
            webhook: ["http://127.0.0.1:%s/hook"]
            tokens: {resolve_tokens: 500, resolve_after: 1s}
          """
              .formatted(tap.getAuthority(), server.uri(), port, hookPort);
      try (Pipeline first = Pipeline.start(yaml, ROLES)) {
        server.leak(true);
        traffic.sendTo(tap);
        eventually(
            () ->
                assertThat(leaks(port))
                    .extracting(alert -> alert.at("/labels/severity").asText())
                    .containsExactly("critical"));
        JsonNode shown = leaks(port).get(0);
        assertThat(shown.at("/annotations/evidence").asText()).contains("pod-1");
        assertThat(shown.at("/annotations/url").asText())
            .startsWith(first.url("/#/alerts/greedy_violations%7C"));
        eventually(() -> assertThat(pages()).as(alertmanager.log()).containsExactly("trigger"));

        try (Pipeline second = first.restart(ROLES);
            Inbox webhook = new Inbox(hookPort)) {
          eventually(() -> assertThat(states(webhook)).contains("firing critical"));
          assertThat(leaks(port)).hasSize(1);

          server.leak(false);
          eventually(
              () -> {
                traffic.sendTo(tap);
                assertThat(leaks(port)).as(second.latest(Topics.ALERTS).toString()).isEmpty();
              });
          eventually(
              () -> assertThat(states(webhook)).endsWith("firing critical", "resolved critical"));
          eventually(() -> assertThat(pages()).containsExactly("trigger", "resolve"));
        }
      }
    }
  }

  @Test
  void everyReplicaIsFedItsSlackMessageIsEscapedAndASilenceReachesIt() throws IOException {
    int one = Ports.free();
    int other = Ports.free();
    String yaml =
        "alerts: {alertmanager: ['http://127.0.0.1:%s', 'http://127.0.0.1:%s/']}"
            .formatted(one, other);
    try (Child first = alertmanager(one);
        Pipeline pipeline = Pipeline.start(yaml, Role.NOTIFY)) {
      Incident leak = new Incident("chat");
      pipeline.send(Topics.ALERTS, leak.fire(Severity.WARNING, "<!channel>"));
      eventually(() -> assertThat(slack.requests()).as(first.log()).isNotEmpty());
      JsonNode message = slack.requests().get(0).json();
      assertThat(message.toString()).doesNotContain("<!channel>");
      assertThat(message.at("/attachments/0/title").asText())
          .isEqualTo("[WARNING] Leak of &lt;!channel&gt;");
      assertThat(message.at("/attachments/0/text").asText())
          .isEqualTo("In full.\nlatest token: &lt;!channel&gt;\nRestart it.");

      pipeline.send(Topics.ALERTS, leak.fire(Severity.CRITICAL));
      try (Child late = alertmanager(other)) {
        for (int port : List.of(one, other)) {
          eventually(
              () ->
                  assertThat(leaks(port))
                      .as(late.log())
                      .extracting(alert -> alert.at("/labels/severity").asText())
                      .containsExactly("critical"));
        }
      }

      Instant now = Instant.now();
      Map<String, String> match = Map.of("kind", "greedy_violations", "deployment", "chat");
      pipeline.send(Topics.SILENCES, new Silence("s", match, "Known", now, now.plusSeconds(3600)));
      eventually(
          () ->
              assertThat(leaks(one))
                  .extracting(alert -> alert.at("/status/state").asText())
                  .containsExactly("suppressed"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "FleetwatchGreedyViolations, critical, pagerduty",
    "FleetwatchGreedyViolations, warning, slack",
    "FleetwatchDown, critical, pagerduty",
    "FleetwatchAuditCoverageLow, critical, slack",
    "FleetwatchDeadLetters, critical, slack",
    "FleetwatchWatchdog, none, dead-mans-switch"
  })
  void theShippedRoutes(String name, String severity, String receiver) {
    try (Child amtool =
        Child.of(
            Programs.require("amtool"),
            "config",
            "routes",
            "test",
            "--config.file=" + SHIPPED,
            "alertname=" + name,
            "severity=" + severity)) {
      assertThat(amtool.awaitExit()).as(amtool.log()).isZero();
      assertThat(amtool.log().lines()).last().isEqualTo(receiver);
    }
  }

  private Child alertmanager(int port) throws IOException {
    Path folder = Scratch.folder();
    Files.writeString(folder.resolve("pagerduty-routing-key"), "key");
    Files.writeString(folder.resolve("slack-url"), slack.url());
    String config =
        "global: {pagerduty_url: '%s'}\n".formatted(pagerDuty.url())
            + Files.readString(SHIPPED)
                .replace("/etc/alertmanager/secrets", folder.toString())
                .replaceAll("(group_wait|group_interval): \\w+", "$1: 1s");
    return Child.of(
            Programs.require("prometheus-alertmanager", "alertmanager"),
            "--config.file=" + Files.writeString(folder.resolve("alertmanager.yml"), config),
            "--storage.path=" + folder,
            "--web.listen-address=127.0.0.1:" + port,
            "--cluster.listen-address=")
        .until(() -> Http.get("http://127.0.0.1:" + port + "/-/ready").status() == 200);
  }

  private static List<JsonNode> leaks(int port) {
    return Http.get("http://127.0.0.1:" + port + "/api/v2/alerts")
        .json()
        .valueStream()
        .filter(
            alert -> alert.at("/labels/alertname").asText().equals("FleetwatchGreedyViolations"))
        .toList();
  }

  private List<String> pages() {
    List<JsonNode> events = pagerDuty.requests().stream().map(Inbox.Request::json).toList();
    return events.stream()
        .filter(event -> event.at("/payload/class").asText().equals("FleetwatchGreedyViolations"))
        .map(event -> event.path("event_action").asText())
        .toList();
  }

  private static List<String> states(Inbox webhook) {
    return webhook.requests().stream()
        .map(Inbox.Request::json)
        .filter(alert -> alert.path("kind").asText().equals("greedy_violations"))
        .map(alert -> alert.path("state").asText() + " " + alert.path("severity").asText())
        .toList();
  }
}
