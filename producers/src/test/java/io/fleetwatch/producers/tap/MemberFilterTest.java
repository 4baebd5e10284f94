package io.fleetwatch.producers.tap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MemberFilterTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> STRINGS =
      List.of("logprobs", "choices", "a", "\"logprobs\":", "}],{[", "\\", "世\n", "x".repeat(300));

  @Test
  void leavesEveryOtherByteOfAStream() {
    String stream =
        """
        : a comment with an open { and "quote\r
        data: {"n": 1.50e0, "choices": [{"text": "\\u00e9", "logprobs": {"a": [NaN]}, "i": 0}]}\r
        \r
        data: [DONE]

        """;

    String filtered =
        filter(new MemberFilter("choices", Set.of("logprobs"), true, true), stream, 1);

    assertThat(filtered).isEqualTo(stream.replace("{\"a\": [NaN]}", "null"));
  }

  @Test
  void letsThroughWhatIsCutOffOrNotJson() {
    for (String body : List.of("<html>{oops}</html>", "{\"choices\":[{\"a\":1,\"logp", "]]}}")) {
      assertThat(filter(new MemberFilter("choices", Set.of("logprobs"), false, false), body, 3))
          .isEqualTo(body);
    }
  }

  @Test
  void agreesWithAParserOnRandomDocumentsInRandomPieces() throws IOException {
    Random random = new Random(1);
    int changed = 0;
    for (int i = 0; i < 4_000; i++) {
      boolean atRoot = random.nextBoolean();
      boolean leaveNull = random.nextBoolean();
      ObjectNode document = object(random, 0);
      document.putArray("choices").add(object(random, 1)).add(value(random, 1));
      document.set("after", value(random, 0));
      String text = random.nextBoolean() ? document.toPrettyString() : document.toString();
      MemberFilter filter =
          new MemberFilter(atRoot ? null : "choices", Set.of("logprobs"), leaveNull, false);

      String filtered = filter(filter, text, 1 + random.nextInt(40));

      for (JsonNode holder : atRoot ? List.<JsonNode>of(document) : document.get("choices")) {
        if (holder instanceof ObjectNode object && object.has("logprobs")) {
          changed++;
          if (leaveNull) {
            object.putNull("logprobs");
          } else {
            object.remove("logprobs");
          }
        }
      }
      assertThat(JSON.readTree(filtered).toString()).as(text).isEqualTo(document.toString());
    }
    assertThat(changed).isGreaterThan(500);
  }

  private static String filter(MemberFilter filter, String text, int pieceSize) {
    byte[] bytes = text.getBytes(UTF_8);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int at = 0; at < bytes.length; at += pieceSize) {
      int end = Math.min(bytes.length, at + pieceSize);
      out.writeBytes(filter.apply(Arrays.copyOfRange(bytes, at, end)));
    }
    out.writeBytes(filter.end());
    return out.toString(UTF_8);
  }

  private static ObjectNode object(Random random, int depth) {
    ObjectNode object = JSON.createObjectNode();
    for (int members = random.nextInt(5); members > 0; members--) {
      object.set(STRINGS.get(random.nextInt(STRINGS.size())), value(random, depth + 1));
    }
    return object;
  }

  private static JsonNode value(Random random, int depth) {
    return switch (random.nextInt(depth > 3 ? 2 : 4)) {
      case 0 -> JSON.valueToTree(STRINGS.get(random.nextInt(STRINGS.size())));
      case 1 -> JSON.valueToTree(random.nextInt());
      case 2 -> object(random, depth);
      default -> {
        ArrayNode array = JSON.createArrayNode();
        yield array.add(value(random, depth + 1)).add(value(random, depth + 1));
      }
    };
  }
}
