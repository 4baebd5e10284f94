package io.fleetwatch.producers.fleets.prometheus;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes the query for how old the samples behind other queries are. PromQL's {@code timestamp}
 * gives a sample's own time only for a bare selector, so the selectors have to be picked out.
 */
final class SampleAge {
  private static final String STRING = "\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'|`[^`]*+`";
  private static final String MATCHERS = "\\{(?:" + STRING + "|[^}])*+\\}";
  private static final String NAME = "[a-zA-Z_:][\\w:]*+";

  /** Whatever could be taken for a selector and is none, or else a selector. */
  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              STRING,
              "#.*",
              "\\[[^\\]]*+\\]",
              "\\d[\\w.]*+",
              "(?i:by|without|on|ignoring|group_left|group_right)\\s*+\\([^)]*+\\)",
              "(?i:and|or|unless|bool|offset|atan2|group_left|group_right|inf|nan)(?![\\w:])",
              NAME + "(?=\\s*+(?:\\(|(?i:by|without)\\b))",
              "(?<selector>" + NAME + "(?:\\s*+" + MATCHERS + ")?|" + MATCHERS + ")"));

  private SampleAge() {}

  /** The age in seconds of the oldest sample that the queries read, if they read any. */
  static Optional<String> query(String... queries) {
    Set<String> times = new LinkedHashSet<>();
    for (String query : queries) {
      for (Matcher token = TOKEN.matcher(query); token.find(); ) {
        if (token.group("selector") != null) {
          times.add("timestamp(" + token.group("selector") + ")");
        }
      }
    }
    // Of two series with the same labels, "or" keeps one. They come from the same scrape.
    return times.isEmpty()
        ? Optional.empty()
        : Optional.of("time() - min(" + String.join(" or ", times) + ")");
  }
}
