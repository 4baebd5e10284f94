package io.fleetwatch.streams.study;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collection;

/** How figures and lists read in reasons, warnings and alerts, whatever the locale. */
public final class Figures {
  private static final int LISTED = 8;

  private Figures() {}

  public static String number(double value) {
    return BigDecimal.valueOf(value)
        .setScale(3, RoundingMode.HALF_UP)
        .stripTrailingZeros()
        .toPlainString();
  }

  public static String seconds(double value) {
    return number(value) + " s";
  }

  static String percent(double value) {
    return number(Math.round(value * 100) / 100.0) + "%";
  }

  static String list(Collection<String> names) {
    String shown = String.join(", ", names.stream().limit(LISTED).toList());
    return names.size() > LISTED ? shown + " and " + (names.size() - LISTED) + " more" : shown;
  }
}
