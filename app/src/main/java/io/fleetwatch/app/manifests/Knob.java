package io.fleetwatch.app.manifests;

import io.fleetwatch.app.config.Durations;
import java.math.BigDecimal;
import java.util.Locale;

/** A setting that {@code --vary} can sweep, whatever a platform calls it. */
enum Knob {
  TARGET,
  WINDOW,
  DOWN_WINDOW,
  COOLDOWN,
  MIN,
  MAX;

  String word() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** A time is in seconds. */
  BigDecimal parse(String text) {
    if (this == WINDOW || this == DOWN_WINDOW || this == COOLDOWN) {
      return BigDecimal.valueOf(text.equals("0") ? 0 : Durations.parse(text).toMillis())
          .divide(BigDecimal.valueOf(1000));
    } else if (!text.matches("\\d{1,15}(\\.\\d{1,9})?")) {
      throw new IllegalArgumentException("must be a number");
    }
    return new BigDecimal(text);
  }
}
