package io.fleetwatch.streams.study;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.function.Function;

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
    return list(names, name -> name);
  }

  /** Only the first few are named, so the time does not depend on how many there are. */
  static <T> String list(Collection<T> items, Function<T, String> name) {
    String shown = String.join(", ", items.stream().limit(LISTED).map(name).toList());
    return items.size() > LISTED ? shown + " and " + (items.size() - LISTED) + " more" : shown;
  }
}
