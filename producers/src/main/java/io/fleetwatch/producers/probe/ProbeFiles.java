package io.fleetwatch.producers.probe;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.producers.text.TextInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/** What the probe's files share: one JSON object that names its format, version and route. */
final class ProbeFiles {
  static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private static final int VERSION = 1;
  private static final int MAX_BYTES = 32 << 20;

  private ProbeFiles() {}

  static ObjectNode start(String format, boolean chat) {
    return JSON.createObjectNode()
        .put("format", format)
        .put("version", VERSION)
        .put("route", route(chat));
  }

  /** Replaces the file whole, or not at all. */
  static void write(Path file, String text) throws IOException {
    Path draft = file.resolveSibling(".fleetwatch-" + UUID.randomUUID());
    try {
      Files.writeString(draft, text + "\n");
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** {@code writer} is the flag that makes such files, for a message. */
  static JsonNode read(Path file, String format, String writer, boolean chat) throws IOException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    }
    if (bytes.length > MAX_BYTES) {
      throw new IOException(
          "it is over %s MiB, so `probe %s` did not write it".formatted(MAX_BYTES >> 20, writer));
    }
    JsonNode root;
    try {
      root = JSON.readTree(TextInput.reader(new ByteArrayInputStream(bytes)));
    } catch (JsonProcessingException e) {
      throw new IOException(
          "it is not one whole JSON object, so it is damaged or `probe %s` did not write it"
              .formatted(writer),
          e);
    }
    if (!root.path("format").asText().equals(format)) {
      throw new IOException(
          "`probe %s` did not write it: its format is not \"%s\"".formatted(writer, format));
    }
    if (root.path("version").intValue() != VERSION) {
      throw new IOException(
          "its version is not %s, so it is damaged or from a newer Fleetwatch".formatted(VERSION));
    }
    if (!root.path("route").asText().equals(route(chat))) {
      throw new IOException(
          "it was not made on the %s route, so its prompts would differ; give the route that it names in --url"
              .formatted(route(chat)));
    }
    return root;
  }

  private static String route(boolean chat) {
    return chat ? "/v1/chat/completions" : "/v1/completions";
  }
}
