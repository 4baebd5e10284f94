package io.fleetwatch.app.config;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.regex.Pattern;

/**
 * What an error may repeat from the file. One slip in YAML can move a secret into any key or value,
 * so text is repeated only if it has a harmless shape, and never in a library's words.
 */
final class Quoting {
  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i).*(token|secret|password|auth|key|login|jaas|header|external|url|endpoint|upstream).*");
  private static final Pattern NAME = Pattern.compile("[\\w.-]{1,64}");
  private static final Pattern SHORT_WORD = Pattern.compile("(\\d+ )?[\\w.:/%+\\[\\]-]{0,64}");
  private static final Pattern VARIABLE = Pattern.compile("[A-Z_][A-Z\\d_]*");

  private Quoting() {}

  /** A key with no value is often the rest of a secret, cut off at a comma. */
  static String key(String name, JsonNode value) {
    return NAME.matcher(name).matches() && !value.isNull() ? name : "(not shown)";
  }

  /** What follows "must be ...". */
  static String got(String key, JsonNode value) {
    return SECRET_KEY.matcher(key).matches() || !SHORT_WORD.matcher(value.asText()).matches()
        ? ""
        : " (got " + value + ")";
  }

  /** A password may hold {@code ${...}} by chance. */
  static String variable(String name) {
    return VARIABLE.matcher(name).matches() ? name : "in ${...} (write $${ for a plain ${)";
  }
}
