package io.fleetwatch.app.receivers;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * An alert for a Slack incoming webhook. Whatever may quote a model or a client goes out escaped
 * and as plain text, so that it can mention nobody and pose as no link.
 */
final class SlackFormat implements ReceiverFormat {
  /** Slack refuses a longer text object. */
  private static final int TEXT_LIMIT = 3000;

  /** Slack takes about one message a second. */
  @Override
  public Duration pace() {
    return Duration.ofSeconds(1);
  }

  /** The URL is the credential. */
  @Override
  public boolean takesBearerToken() {
    return false;
  }

  @Override
  public Message of(Alert alert, Context context) {
    boolean firing = alert.getState() == AlertState.FIRING;
    String status = firing ? alert.getSeverity().name() : "RESOLVED";
    String link = context.links().to(alert);
    ObjectNode message = JsonNodeFactory.instance.objectNode();
    message.put("text", escaped("[" + status + "] " + alert.getSummary() + " " + link));
    message.put("mrkdwn", false).put("unfurl_links", false).put("unfurl_media", false);
    ArrayNode blocks = message.putArray("blocks");
    markup(blocks, "%s *%s*".formatted(icon(alert), status));
    plain(blocks, alert.getSummary());
    plain(blocks, alert.getDescription());
    if (firing) {
      titled(blocks, "Evidence", EvidenceText.lines(alert));
      titled(blocks, "What to do", alert.getAction());
    }
    String open = "<" + escaped(link) + "|Open in Fleetwatch> · ";
    String span =
        firing
            ? "since " + time(alert.getStartedAt())
            : time(alert.getStartedAt()) + " to " + time(alert.getUpdatedAt());
    markup(blocks, open.length() + span.length() <= TEXT_LIMIT ? open + span : span);
    return new Message(message.toString());
  }

  private static String icon(Alert alert) {
    if (alert.getState() == AlertState.RESOLVED) {
      return ":white_check_mark:";
    }
    return switch (alert.getSeverity()) {
      case CRITICAL -> ":red_circle:";
      case WARNING -> ":warning:";
      case INFO -> ":information_source:";
    };
  }

  /** Slack shows it in the reader's own time zone. */
  private static String time(Instant time) {
    return "<!date^%s^{date_short_pretty} {time_secs}|%s>"
        .formatted(time.getEpochSecond(), time.truncatedTo(ChronoUnit.SECONDS));
  }

  private static void titled(ArrayNode blocks, String title, String text) {
    if (!text.isBlank()) {
      markup(blocks, "*" + title + "*");
      plain(blocks, text);
    }
  }

  private static void plain(ArrayNode blocks, String text) {
    if (!text.isBlank()) {
      section(blocks).put("type", "plain_text").put("emoji", false).put("text", escaped(text));
    }
  }

  private static void markup(ArrayNode blocks, String ours) {
    section(blocks).put("type", "mrkdwn").put("verbatim", true).put("text", ours);
  }

  private static ObjectNode section(ArrayNode blocks) {
    return blocks.addObject().put("type", "section").putObject("text");
  }

  /** Cut to the limit between characters, never inside an escape. */
  private static String escaped(String text) {
    StringBuilder out = new StringBuilder();
    for (int c : text.codePoints().toArray()) {
      String next =
          switch (c) {
            case '&' -> "&amp;";
            case '<' -> "&lt;";
            case '>' -> "&gt;";
            default -> Character.toString(c);
          };
      if (out.length() + next.length() >= TEXT_LIMIT) {
        return out.append('…').toString();
      }
      out.append(next);
    }
    return out.toString();
  }
}
