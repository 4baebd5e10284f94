package io.fleetwatch.streams.audit;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How the token alerts write numbers and names. */
final class AlertText {
  private AlertText() {}

  static String subject(String deployment, @Nullable String model) {
    return model == null ? deployment : deployment + " (" + model + ")";
  }

  static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  /** Three significant digits, so that a rare leak is never rounded to nothing. */
  static String percent(double share) {
    BigDecimal percent = new BigDecimal(100 * share, new MathContext(3));
    return percent.stripTrailingZeros().toPlainString() + "%";
  }

  /** Names with their counts, largest first. */
  static String breakdown(Map<String, Long> counts) {
    return counts.entrySet().stream()
        .sorted(
            Map.Entry.<String, Long>comparingByValue()
                .reversed()
                .thenComparing(Map.Entry.comparingByKey()))
        .map(entry -> entry.getKey() + " (" + entry.getValue() + ")")
        .collect(Collectors.joining(", "));
  }
}
