package io.fleetwatch.app.receivers;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.Silence;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Postings for Alertmanager's {@code POST /api/v2/alerts}. */
public final class AlertmanagerFormat implements ReceiverFormat {
  /** Four resends, so that three may be lost. */
  private static final Duration VALID_FOR = Duration.ofMinutes(4);

  @Override
  public Message of(Alert alert, Context context) {
    Instant endedAt = alert.getState() == AlertState.FIRING ? null : context.now();
    return batch(List.of(new Posting(alert, endedAt, 0)), context.links(), context.now());
  }

  @Override
  public String path(String configured) {
    return configured.replaceFirst("(/api/v2/alerts)?/*$", "") + "/api/v2/alerts";
  }

  public static Message batch(List<Posting> postings, Links links, Instant now) {
    ArrayNode body = JsonNodeFactory.instance.arrayNode();
    for (Posting posting : postings) {
      Alert alert = posting.alert();
      ObjectNode item = body.addObject();
      ObjectNode labels = item.putObject("labels");
      alert.getLabels().forEach(labels::put);
      labels.put("alertname", name(alert.getKind()));
      labels.put("severity", Records.word(alert.getSeverity()));
      labels.put("service", "fleetwatch");
      item.putObject("annotations")
          .put("summary", alert.getSummary())
          .put("description", alert.getDescription())
          .put("evidence", EvidenceText.lines(alert))
          .put("action", alert.getAction())
          .put("url", links.to(alert));
      // Event time may run ahead of the clock, and Alertmanager refuses a start after the end.
      Instant ended = posting.endedAt();
      Instant latestStart = ended == null ? now : ended;
      Instant start =
          alert.getStartedAt().isAfter(latestStart) ? latestStart : alert.getStartedAt();
      item.put("startsAt", start.toString());
      item.put("endsAt", (ended == null ? now.plus(VALID_FOR) : ended).toString());
      item.put("generatorURL", links.to(alert));
    }
    return new Message(body.toString());
  }

  /**
   * For {@code POST /api/v2/silences}.
   *
   * @param theirId Alertmanager's id for it, if it has it already
   */
  public static Message silence(Silence silence, @Nullable String theirId, Instant until) {
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    if (theirId != null) {
      body.put("id", theirId);
    }
    Map<String, String> labels = new TreeMap<>(silence.getMatch());
    String kind = labels.remove("kind");
    if (kind != null) {
      labels.put("alertname", name(kind));
    }
    labels.put("service", "fleetwatch");
    ArrayNode matchers = body.putArray("matchers");
    labels.forEach(
        (name, value) ->
            matchers.addObject().put("name", name).put("value", value).put("isRegex", false));
    body.put("startsAt", silence.getStartsAt().toString())
        .put("endsAt", until.toString())
        .put("createdBy", "Fleetwatch")
        .put("comment", "%s (until %s)".formatted(silence.getReason(), silence.getEndsAt()));
    return new Message(body.toString());
  }

  /** The same names as in the shipped Prometheus rules, so that one route serves both. */
  static String name(AlertKind kind) {
    return name(kind.name());
  }

  private static String name(String kind) {
    StringBuilder name = new StringBuilder("Fleetwatch");
    for (String word : kind.toUpperCase(Locale.ROOT).split("_", -1)) {
      name.append(word.charAt(0)).append(word.substring(1).toLowerCase(Locale.ROOT));
    }
    return name.toString();
  }
}
