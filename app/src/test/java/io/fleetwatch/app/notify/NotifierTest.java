package io.fleetwatch.app.notify;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static io.fleetwatch.schemas.Topics.ALERTS;
import static io.fleetwatch.schemas.alerts.Severity.CRITICAL;
import static io.fleetwatch.schemas.alerts.Severity.WARNING;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.receivers.Signer;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Inbox;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.app.testing.TestCluster;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;

/**
 * The notifier on a real broker. A later alert on the same key shows that none was skipped or
 * added.
 */
class NotifierTest {
  @Test
  void eachReceiverHearsTheNewsItWantsWhileAnotherHangs() {
    AtomicBoolean throttled = new AtomicBoolean();
    try (Inbox hung = new Inbox().answering(body -> Inbox.SILENCE);
        Inbox all = new Inbox();
        Inbox pager = new Inbox();
        Inbox slack = new Inbox().answering(body -> throttled.getAndSet(true) ? 200 : 429);
        Pipeline pipeline =
            Pipeline.start(
                """
                http: {public_url: "https://watch.example.com/"}
                alerts:
                  signing_secret: shared
                  slack: %s
                  webhook: [%s, %s, {url: "%s", min_severity: critical, bearer_token: open-sesame}]
                """
                    .formatted(slack.url(), hung.url(), all.url(), pager.url()),
                Role.NOTIFY)) {
      Incident leak = new Incident("my chat");
      List.of(
              leak.fire(WARNING),
              leak.fire(WARNING),
              leak.fire(CRITICAL),
              leak.fire(CRITICAL),
              leak.resolve())
          .forEach(alert -> pipeline.send(ALERTS, alert));

      eventually(
          () ->
              assertThat(all.heard())
                  .containsExactly(
                      "my chat firing warning",
                      "my chat firing critical",
                      "my chat resolved critical"));
      eventually(
          () ->
              assertThat(pager.heard())
                  .containsExactly("my chat firing critical", "my chat resolved critical"));
      eventually(
          () ->
              assertThat(slack.requests())
                  .extracting(Inbox.Request::status)
                  .containsExactly(429, 200, 200, 200));

      List<Inbox.Request> posts = slack.requests();
      assertThat(between(posts, 0)).isGreaterThanOrEqualTo(Duration.ofSeconds(2));
      assertThat(between(posts, 1)).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
      Inbox.Request page = pager.requests().get(0);
      assertThat(page.json().path("url").asText())
          .isEqualTo(
              "https://watch.example.com/#/alerts/greedy_violations%7Cdeployment%3Dmy%20chat?started="
                  + Instant.parse(page.json().path("started_at").asText()).toEpochMilli());
      assertThat(page.headers().getFirst("Authorization")).isEqualTo("Bearer open-sesame");
      assertThat(page.headers().getFirst("webhook-signature"))
          .isEqualTo(
              new Signer("shared")
                  .sign(
                      page.headers().getFirst("webhook-id"),
                      Long.parseLong(page.headers().getFirst("webhook-timestamp")),
                      page.body()));
      assertThat(pipeline.get("/metrics").body())
          .contains("fleetwatch_notifications_total")
          .doesNotContain("s3cr3t");
    }
  }

  @Test
  void aNewReceiverHearsWhatIsFiringAndNoHistory() {
    String installation = TestCluster.newInstallation();
    Incident old = new Incident("old");
    Incident open = new Incident("open");
    try (Pipeline before = Pipeline.configured(installation, Role.NOTIFY)) {
      List.of(old.fire(CRITICAL), old.resolve(), open.fire(WARNING), open.fire(CRITICAL))
          .forEach(alert -> before.send(ALERTS, alert));
    }
    try (Inbox inbox = new Inbox();
        Pipeline pipeline =
            Pipeline.configured(
                installation + "alerts: {webhook: " + inbox.url() + "}", Role.NOTIFY)) {
      pipeline.send(ALERTS, old.fire(WARNING));
      pipeline.send(ALERTS, open.resolve());

      eventually(
          () ->
              assertThat(inbox.heard())
                  .containsExactlyInAnyOrder(
                      "open firing critical", "old firing warning", "open resolved critical"));
    }
  }

  @Test
  void aWholeIncidentWaitsThroughAnOutageAndARestartAndIsToldOnce() {
    try (Inbox inbox = new Inbox().answering(body -> 503)) {
      Pipeline first = Pipeline.start("alerts: {webhook: " + inbox.url() + "}", Role.NOTIFY);
      Incident leak = new Incident("chat");
      List.of(leak.fire(WARNING), leak.resolve(), leak.fire(CRITICAL))
          .forEach(alert -> first.send(ALERTS, alert));
      eventually(() -> assertThat(inbox.requests()).isNotEmpty());

      Pipeline second = first.restart(Role.NOTIFY);
      inbox.answering(body -> 200);
      eventually(() -> assertThat(inbox.heard()).hasSize(3));

      try (Pipeline third = second.restart(Role.NOTIFY)) {
        third.send(ALERTS, leak.fire(CRITICAL));
        third.send(ALERTS, leak.resolve());
        eventually(
            () ->
                assertThat(inbox.heard())
                    .containsExactly(
                        "chat firing warning",
                        "chat resolved warning",
                        "chat firing critical",
                        "chat resolved critical"));
      }
      assertThat(inbox.requests().stream().map(r -> r.headers().getFirst("webhook-id")).distinct())
          .hasSize(4);
    }
  }

  @Test
  void twoNotifiersShareTheWorkAndOneTakesOver() {
    try (Inbox inbox = new Inbox();
        Pipeline first =
            Pipeline.start(
                "alerts: {webhook: {name: ops, url: " + inbox.url() + "}}", Role.NOTIFY)) {
      List<Incident> leaks = IntStream.range(0, 8).mapToObj(i -> new Incident("d" + i)).toList();
      try (Pipeline second = first.another(Role.NOTIFY);
          Admin admin = first.cluster().admin()) {
        String group = first.cluster().groupId("notify-ops");
        eventually(
            () ->
                assertThat(admin.listGroups().all().get())
                    .anyMatch(each -> each.groupId().equals(group)));
        eventually(
            () ->
                assertThat(
                        admin
                            .describeConsumerGroups(List.of(group))
                            .all()
                            .get()
                            .get(group)
                            .members())
                    .hasSize(2)
                    .allMatch(member -> member.assignment().topicPartitions().size() == 1));
        leaks.forEach(leak -> second.send(ALERTS, leak.fire(WARNING)));
        eventually(() -> assertThat(inbox.heard()).hasSize(8));
      }
      leaks.forEach(leak -> first.send(ALERTS, leak.resolve()));

      eventually(() -> assertThat(inbox.heard()).hasSize(16).doesNotHaveDuplicates());
    }
  }

  @Test
  void aMessageThatIsAlwaysRefusedDoesNotBlockTheNext() {
    try (Inbox inbox = new Inbox().answering(body -> body.contains("firing") ? 422 : 200);
        Pipeline pipeline =
            Pipeline.start(
                "alerts: {webhook: {name: ops, url: " + inbox.url() + "}}", Role.NOTIFY)) {
      Incident leak = new Incident("chat");
      pipeline.send(ALERTS, leak.fire(WARNING));
      pipeline.send(ALERTS, leak.resolve());

      eventually(() -> assertThat(inbox.heard()).containsExactly("chat resolved warning"));
      assertThat(pipeline.get("/metrics").body())
          .contains(
              "fleetwatch_notifications_total{outcome=\"dropped\",receiver=\"ops\",type=\"webhook\"} 1.0");
    }
  }

  private static Duration between(List<Inbox.Request> requests, int first) {
    return Duration.ofNanos(requests.get(first + 1).nanos() - requests.get(first).nanos());
  }
}
