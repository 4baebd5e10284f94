package io.fleetwatch.producers.recordings;

import java.text.Normalizer;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** How text is spelt in a table's cells and headers. */
final class Cells {
  private static final Pattern ACTED_ON =
      Pattern.compile(
          "[=+\\-@#'\\s\uFF1D\uFF0B\uFF0D\uFF20].*|[\\d.][\\d.,:/eE+\\-% ]*", Pattern.DOTALL);
  private static final Pattern NOT_NAME =
      Pattern.compile("\\([^()]*\\)|\\[[^\\[\\]]*]|[^\\p{L}\\d]");
  private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*m");
  private static final Map<String, String> ALIASES =
      Map.of(
          "timestamp", "time",
          "resourceid", "resource",
          "accountid", "account",
          "configuration", "config");

  private Cells() {}

  /** Keeps a spreadsheet from taking text for a formula, a number or a date. */
  static String guard(String text) {
    return ACTED_ON.matcher(text).matches() ? "'" + text : text;
  }

  static String unguard(String cell) {
    return cell.startsWith("'") && ACTED_ON.matcher(cell.substring(1)).matches()
        ? cell.substring(1)
        : cell;
  }

  /** Drops the differences that a person can't see. */
  static String clean(String cell) {
    if (isPlain(cell)) {
      return cell.strip();
    }
    String visible = COLOUR.matcher(cell).replaceAll("").replace("\0", "").replace("\u200B", "");
    return Normalizer.normalize(visible.replace('\u00A0', ' '), Normalizer.Form.NFC).strip();
  }

  /** Full-width digits and letters, and the typographic minus, as ASCII. */
  static String ascii(String cell) {
    return isPlain(cell)
        ? cell
        : Normalizer.normalize(cell, Normalizer.Form.NFKC).replace('\u2212', '-');
  }

  /** The same for {@code run_id}, {@code Run ID} and {@code runId}; a bracketed unit is dropped. */
  static String key(String name) {
    String key =
        isWithin(name, 'a', 'z')
            ? name
            : NOT_NAME.matcher(ascii(clean(name)).toLowerCase(Locale.ROOT)).replaceAll("");
    return ALIASES.getOrDefault(key, key);
  }

  private static boolean isPlain(String cell) {
    return isWithin(cell, ' ', '~');
  }

  private static boolean isWithin(String cell, char least, char most) {
    for (int i = 0; i < cell.length(); i++) {
      if (cell.charAt(i) < least || cell.charAt(i) > most) {
        return false;
      }
    }
    return true;
  }
}
