package io.fleetwatch.producers.probe;

import static io.fleetwatch.producers.probe.ProbeFiles.JSON;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A wave as a file, with whole request bodies, so that a server's makers need no Fleetwatch. */
public final class WaveFile {
  private static final String FORMAT = "fleetwatch-wave";
  private static final int MAX_REQUESTS = 16;
  private static final int MAX_GAP_MILLIS = 10_000;
  private static final int MAX_ALTERNATIVES = 20;
  private static final Set<String> NOT_SETTINGS =
      Set.of("model", "max_tokens", "logprobs", "top_logprobs", "messages", "prompt");
  private static final String HOW =
      "POST the requests to the route in order, gap_ms apart, to one idle replica, without waiting for replies."
          + " If last_waits, send the last one when the first has been answered."
          + " Change each prompt's first word every time, or a prefix cache will spare the prefill."
          + " Or run: fleetwatch probe --url URL --replay THIS_FILE";

  private WaveFile() {}

  public static void write(
      Path file, Wave wave, String finding, @Nullable String model, boolean chat)
      throws IOException {
    ObjectNode root = ProbeFiles.start(FORMAT, chat).put("finding", finding).put("how", HOW);
    root.put("gap_ms", wave.gap().toMillis()).put("last_waits", wave.lastWaits());
    ArrayNode requests = root.putArray("requests");
    wave.questions().forEach(question -> requests.add(question.json(model, chat)));
    ProbeFiles.write(file, root.toPrettyString());
  }

  public static Wave read(Path file, boolean chat) throws IOException {
    JsonNode root = ProbeFiles.read(file, FORMAT, "--save-wave", chat);
    JsonNode requests = root.path("requests");
    if (!requests.isArray() || requests.isEmpty() || requests.size() > MAX_REQUESTS) {
      throw new IOException("requests must be a list of 1 to " + MAX_REQUESTS);
    }
    List<Question> questions = new ArrayList<>();
    for (JsonNode request : requests) {
      questions.add(question(request, chat));
    }
    return new Wave(
        questions,
        Duration.ofMillis(whole(root, "gap_ms", 0, MAX_GAP_MILLIS)),
        root.path("last_waits").asBoolean());
  }

  private static Question question(JsonNode request, boolean chat) throws IOException {
    String prompt = request.at(chat ? "/messages/0/content" : "/prompt").textValue();
    if (prompt == null || request.path("messages").size() > 1) {
      throw new IOException("each request must have one prompt, as text");
    }
    Map<String, Object> settings = new LinkedHashMap<>();
    request.forEachEntry(
        (field, value) -> settings.put(field, JSON.convertValue(value, Object.class)));
    settings.keySet().removeAll(NOT_SETTINGS);
    return new Question(
        prompt,
        whole(request, "max_tokens", 1, Plan.MAX_TOKENS),
        whole(request, chat ? "top_logprobs" : "logprobs", 1, MAX_ALTERNATIVES),
        settings);
  }

  private static int whole(JsonNode object, String field, int least, int most) throws IOException {
    JsonNode value = object.path(field);
    if (!value.isInt() || value.intValue() < least || value.intValue() > most) {
      throw new IOException(
          "%s must be a whole number from %s to %s".formatted(field, least, most));
    }
    return value.intValue();
  }
}
