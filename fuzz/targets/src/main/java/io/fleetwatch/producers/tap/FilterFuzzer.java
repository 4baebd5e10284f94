package io.fleetwatch.producers.tap;

import static io.fleetwatch.fuzz.Invariants.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.NullMarked;

/**
 * The tap's filters give the same bytes whole as in pieces, and cut from JSON just what a parser
 * would. The input's length picks the filter and the size of the pieces.
 */
@NullMarked
public final class FilterFuzzer {
  private static final String MEMBER = "logprobs";
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY);

  /**
   * No server escapes a plain letter, or pads a name so far. The filter then lets a member stay.
   */
  private static final Pattern DISGUISED = Pattern.compile("\\\\u00[67]|\\s{100}");

  private FilterFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    String array = bytes.length % 2 == 0 ? "choices" : null;
    boolean leaveNull = bytes.length % 4 < 2;
    Supplier<BodyFilter> whole = () -> new MemberFilter(array, Set.of(MEMBER), leaveNull, false);
    Supplier<BodyFilter> stream = () -> new MemberFilter(array, Set.of(MEMBER), leaveNull, true);
    for (Supplier<BodyFilter> filter : List.of(whole, stream)) {
      require(
          Arrays.equals(
              pass(filter.get(), bytes, bytes.length),
              pass(filter.get(), bytes, 1 + bytes.length % 17)),
          "pieces change nothing");
    }
    String text = new String(bytes, UTF_8);
    require(
        text.contains("\"delta\":{}")
            || Arrays.equals(bytes, pass(new EmptyEventFilter(), bytes, 1 + bytes.length % 17)),
        "only an empty event is dropped");

    JsonNode expected;
    try {
      expected = JSON.readTree(text);
    } catch (IOException e) {
      return;
    }
    if (expected.isObject() && !DISGUISED.matcher(text).find()) {
      JsonNode choices = expected.path("choices");
      for (JsonNode holder :
          array == null ? List.of(expected) : choices.isArray() ? choices : List.<JsonNode>of()) {
        if (holder instanceof ObjectNode object && object.remove(MEMBER) != null && leaveNull) {
          object.putNull(MEMBER);
        }
      }
      String cut = new String(pass(whole.get(), bytes, bytes.length), UTF_8);
      require(JSON.readTree(cut).equals(expected), "only the member is cut: " + cut);
    }
  }

  private static byte[] pass(BodyFilter filter, byte[] bytes, int piece) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int at = 0; at < bytes.length; at += piece) {
      out.writeBytes(
          filter.apply(Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + piece))));
    }
    out.writeBytes(filter.end());
    return out.toByteArray();
  }
}
