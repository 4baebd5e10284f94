package io.fleetwatch.fuzz;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Shrinks recorded exchanges into a first corpus for each target, in the working directory. */
public final class Seeds {
  private static final int ELEMENTS = 2;
  private static final int STREAM_LINES = 5;

  private Seeds() {}

  public static void main(String[] files) throws IOException {
    Path forFiles = Files.createDirectories(Path.of("FileFuzzer"));
    Path forResponses = Files.createDirectories(Path.of("ResponseFuzzer"));
    ObjectMapper json = new ObjectMapper();
    int count = 0;
    for (String file : files) {
      for (String line : Files.readAllLines(Path.of(file))) {
        ObjectNode exchange = json.readValue(line, ObjectNode.class);
        shrink(exchange);
        JsonNode response = exchange.path("response");
        String body = response.toString();
        if (response.isTextual()) {
          body = response.asText().lines().limit(STREAM_LINES).collect(joining("\n"));
          exchange.put("response", body);
        }
        String name = "seed-" + count++;
        Files.writeString(forFiles.resolve(name), exchange + "\n");
        Files.writeString(forResponses.resolve(name), exchange.path("request") + "\n" + body);
      }
    }
  }

  private static void shrink(JsonNode node) {
    while (node instanceof ArrayNode array && array.size() > ELEMENTS) {
      array.remove(array.size() - 1);
    }
    node.forEach(Seeds::shrink);
  }
}
