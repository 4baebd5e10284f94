package io.fleetwatch.app.text;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps outside text from moving the cursor, recolouring or reordering a terminal's output. */
public final class Terminal {
  private static final String UNSAFE = "\\p{Cc}\\u2028\\u2029\\u202a-\\u202e\\u2066-\\u2069";
  private static final Pattern IN_LINE = Pattern.compile("[" + UNSAFE + "]");
  private static final Pattern IN_LINES = Pattern.compile("[" + UNSAFE + "&&[^\\n]]");

  private Terminal() {}

  /** The text on one line, with control characters written as escapes. */
  public static String text(String text) {
    return escape(IN_LINE, text);
  }

  /** The same, but keeping line breaks. */
  public static String lines(String text) {
    return escape(IN_LINES, text);
  }

  /**
   * One line of JSON with the same value, in which even the controls that JSON allows are escaped.
   */
  public static String json(JsonNode json) {
    return text(json.toString());
  }

  private static String escape(Pattern unsafe, String text) {
    return unsafe
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(escape(found.group().charAt(0))));
  }

  private static String escape(char c) {
    return switch (c) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> "\\u%04x".formatted((int) c);
    };
  }
}
