package io.fleetwatch.app.report;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Figures as a person reads them. */
public final class Amounts {
  static final String UNKNOWN = "unknown";

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private Amounts() {}

  public static String time(Instant time) {
    return TIME.format(time);
  }

  /** In its two largest units. */
  public static String duration(double seconds) {
    Duration length = Duration.ofSeconds(Math.round(seconds));
    if (length.toMinutes() < 2) {
      return length.toSeconds() + "s";
    } else if (length.toHours() < 1) {
      return units(length.toMinutes(), "m", length.toSecondsPart(), "s");
    } else if (length.toDays() < 2) {
      return units(length.toHours(), "h", length.toMinutesPart(), "m");
    }
    return units(length.toDays(), "d", length.toHoursPart(), "h");
  }

  /** Never rounds to none or all what is neither. */
  public static String percent(double share) {
    double percent =
        share > 0 && share < 1 ? Math.max(0.1, Math.min(99.9, share * 100)) : share * 100;
    return number(percent, 1).replace(".0", "") + "%";
  }

  public static String number(double value, int decimals) {
    return String.format(Locale.ROOT, "%,." + decimals + "f", value);
  }

  public static String counted(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  private static String units(long large, String largeUnit, int small, String smallUnit) {
    return large + largeUnit + (small == 0 ? "" : small + smallUnit);
  }
}
