package io.fleetwatch.app.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as people write them: {@code 500ms}, {@code 120s}, {@code 1.5h}, {@code 2m30s}. */
public final class Durations {
  private static final Pattern TERM = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?) ?(ms|s|m|h|d) ?");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

  private Durations() {}

  public static Duration parse(String text) {
    String terms = text.strip();
    if (!terms.matches("(" + TERM + "){1,5}")) {
      throw new IllegalArgumentException(
          "must be a duration with a unit, such as 120s, 5m, 6h or 7d");
    }
    Duration sum = Duration.ZERO;
    for (Matcher term = TERM.matcher(terms); term.find(); ) {
      BigDecimal unit = BigDecimal.valueOf(MILLIS.getOrDefault(term.group(2), 0L));
      sum = sum.plusMillis(new BigDecimal(term.group(1)).multiply(unit).longValue());
    }
    return sum;
  }
}
