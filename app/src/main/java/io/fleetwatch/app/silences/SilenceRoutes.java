package io.fleetwatch.app.silences;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.app.web.Api;
import io.fleetwatch.app.web.ApiError;
import io.fleetwatch.app.web.Reply;
import io.fleetwatch.producers.EventSink;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Silence;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CompletionException;

/** The routes that add and end silences. */
public record SilenceRoutes(Silences silences, EventSink sink, Clock clock) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int LONGEST_BODY = 64 << 10;

  public void addTo(Api api) {
    api.post("/api/v1/silences", (request, body) -> publish(NewSilence.of(parse(body), now())));
    api.post("/api/v1/silences/end", (request, body) -> end(parse(body).path("id").asText()));
  }

  private Reply end(String id) {
    Silence silence =
        silences
            .get(id)
            .orElseThrow(() -> new ApiError(400, "There is no silence with the id `" + id + "`."));
    Instant now = now();
    return publish(
        now.isBefore(silence.getEndsAt())
            ? Silence.newBuilder(silence).setEndsAt(now).build()
            : silence);
  }

  private Reply publish(Silence silence) {
    try {
      sink.send(Topics.SILENCES, silence).join();
    } catch (CompletionException e) {
      throw new ApiError(503, "Kafka did not take the silence. Try again.");
    }
    return new Reply(202, RecordJson.of(silence));
  }

  private Instant now() {
    return clock.instant().truncatedTo(ChronoUnit.MILLIS);
  }

  private static JsonNode parse(byte[] body) {
    if (body.length > LONGEST_BODY) {
      throw new ApiError(413, "A silence takes at most 64 KB.");
    }
    try {
      return JSON.readTree(body);
    } catch (IOException e) {
      throw new ApiError(400, "The body must be one JSON object.");
    }
  }
}
