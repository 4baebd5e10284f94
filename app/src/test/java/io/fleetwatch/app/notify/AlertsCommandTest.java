package io.fleetwatch.app.notify;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Inbox;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import org.junit.jupiter.api.Test;

class AlertsCommandTest {
  @Test
  void saysWhatEachReceiverAnsweredWithoutItsUrl() {
    try (Inbox fine = new Inbox();
        Inbox gone = new Inbox().answering(body -> 404)) {
      Cli result =
          test(
              """
              alerts:
                alertmanager: {name: main, url: "%s"}
                webhook: [{name: ops, url: "%s"}, {name: away, url: "http://127.0.0.1:%s/s3cr3t"}]
              """
                  .formatted(fine.url().replace("//", "//me:p%40ss@"), gone.url(), Ports.free()));

      assertThat(result.out().lines())
          .containsExactly(
              "ok     alerts.alertmanager (main): HTTP 200 ok",
              "FAILED alerts.webhook[0] (ops): HTTP 404 Cannot POST /***/***",
              "FAILED alerts.webhook[1] (away): could not connect");
      assertThat(result.code()).isEqualTo(4);
      assertThat(fine.requests().get(0).headers().getFirst("Authorization"))
          .isEqualTo("Basic bWU6cEBzcw==");
    }
  }

  @Test
  void succeedsWhenAllAccept() {
    try (Inbox slack = new Inbox()) {
      assertThat(test("alerts: {slack: " + slack.url() + "}").code()).isZero();
      assertThat(slack.requests().get(0).json().path("text").asText())
          .isEqualTo("[WARNING] Test alert from Fleetwatch http://127.0.0.1:8080/#/alerts");
    }
  }

  @Test
  void aNewLoginIsTheSameReceiverAndAnotherKindIsNot() {
    try (Inbox inbox = new Inbox()) {
      String yaml = "alerts: {webhook: '%s', slack: '%s'}";
      Cli before = test(yaml.formatted(inbox.url().replace("//", "//me:old@"), inbox.url()));
      Cli after = test(yaml.formatted(inbox.url().replace("//", "//me:new@"), inbox.url()));

      assertThat(before.out().lines()).hasSize(2);
      assertThat(after.out()).isEqualTo(before.out());
    }
  }

  @Test
  void havingNoReceiverIsAnError() {
    Cli result = test("");

    assertThat(result.code()).isEqualTo(2);
    assertThat(result.err()).contains("No receiver is configured");
  }

  @Test
  void everyMistakeIsNamedAndNoSecretIsRepeated() {
    Cli result =
        test(
            """
            alerts:
              signing_secret: whsec_s3cr3t!
              slack: hooks.example.com/s3cr3t
              webhook:
                - http://127.0.0.1:1/s3cr3t
                - http://127.0.0.1:1/s3cr3t
                - {url: "http://127.0.0.1:1/", min_severty: critical, bearer_token: s3cr3t two}
            """);

    assertThat(result.code()).isEqualTo(2);
    assertThat(result.err())
        .contains(
            "alerts.signing_secret: starts with whsec_",
            "alerts.slack: url: must be an http",
            "alerts.webhook[1]: has the same url as alerts.webhook[0]",
            "did you mean min_severity?",
            "alerts.webhook[2]: bearer_token: must be printable")
        .doesNotContain("s3cr3t");
  }

  private static Cli test(String yaml) {
    return Cli.run("alerts", "test", "--config", Scratch.file("fleetwatch.yaml", yaml));
  }
}
