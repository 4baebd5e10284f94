package io.fleetwatch.app.notify;

import static io.fleetwatch.schemas.alerts.Severity.CRITICAL;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.receivers.Links;
import io.fleetwatch.app.receivers.Message;
import io.fleetwatch.app.receivers.ReceiverFormat;
import io.fleetwatch.app.receivers.ReceiverType;
import io.fleetwatch.app.receivers.Signer;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.testing.Http;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class FormatsTest {
  private static Message slack(Alert alert) {
    return ReceiverType.SLACK
        .format()
        .of(
            alert,
            new ReceiverFormat.Context(
                new Links("https://watch.example.com"), null, Instant.EPOCH));
  }

  @Test
  void aModelsTokenIsPlainEscapedTextInSlack() {
    String body = slack(new Incident("chat").fire(CRITICAL, "<!channel> *a* & <b|c>\n")).body();

    assertThat(body).doesNotContain("<!channel>", "<b|c>");
    assertThat(texts(body, "plain_text"))
        .contains(
            "latest token: &lt;!channel&gt; *a* &amp; &lt;b|c&gt;\\n", "In full.", "Restart it.");
    assertThat(texts(body, "mrkdwn"))
        .noneMatch(text -> text.contains("channel"))
        .anyMatch(
            text ->
                text.startsWith(
                    "<https://watch.example.com/#/alerts/greedy_violations%7Cdeployment%3Dchat?started="));
  }

  @Test
  void longTextIsCutToSlacksLimitBetweenEscapes() {
    String body = slack(new Incident("chat").fire(CRITICAL, "<".repeat(5000))).body();

    assertThat(texts(body, "plain_text"))
        .allMatch(text -> text.length() <= 3000)
        .anyMatch(text -> text.endsWith("&lt;…"));
  }

  /** The expected value is openssl's: {@code dgst -sha256 -hmac key -binary | base64}. */
  @Test
  void signsWithAPlainOrAnEncodedSecret() {
    String expected = "v1,J13E6budeWhrRPV2iYLyyMbNg/IclIZYE2cl5yMGbhM=";

    assertThat(new Signer("key").sign("id", 1700000000, "{\"a\":\"é\"}")).isEqualTo(expected);
    assertThat(new Signer("whsec_a2V5").sign("id", 1700000000, "{\"a\":\"é\"}"))
        .isEqualTo(expected);
  }

  @Test
  void backoffGrowsToALimitAndHonoursAReasonableRequest() {
    assertThat(ReceiverHealth.pauseAfter(1, Duration.ZERO).toMillis()).isBetween(800L, 1000L);
    assertThat(ReceiverHealth.pauseAfter(3, Duration.ZERO).toMillis()).isBetween(3200L, 4000L);
    assertThat(ReceiverHealth.pauseAfter(1000, Duration.ZERO).toMillis())
        .isBetween(24_000L, 30_000L);
    assertThat(ReceiverHealth.pauseAfter(1, Duration.ofMinutes(2))).hasMinutes(2);
    assertThat(ReceiverHealth.pauseAfter(1, Duration.ofDays(2))).hasMinutes(15);
  }

  private static List<String> texts(String body, String type) {
    JsonNode blocks = Http.parse(body).path("blocks");
    return blocks
        .valueStream()
        .map(block -> block.path("text"))
        .filter(text -> text.path("type").asText().equals(type))
        .map(text -> text.path("text").asText())
        .toList();
  }
}
