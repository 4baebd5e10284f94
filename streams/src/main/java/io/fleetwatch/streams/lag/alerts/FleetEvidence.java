package io.fleetwatch.streams.lag.alerts;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.streams.study.Figures;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.generic.GenericEnumSymbol;
import org.jspecify.annotations.Nullable;

/** Gathers an alert's evidence, leaving out what is not known. */
final class FleetEvidence {
  private static final int QUOTED_CHARACTERS = 500;

  private final Map<String, String> values = new TreeMap<>();

  /** The platform's words as a sentence to append, or nothing. */
  static String quoting(String lead, @Nullable String words) {
    return words == null || words.isBlank() ? "" : " %s: \"%s\"".formatted(lead, cut(words));
  }

  static Instant shown(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS);
  }

  FleetEvidence put(String name, @Nullable Object value) {
    if (value instanceof Double figure) {
      values.put(name, Figures.number(figure));
    } else if (value instanceof GenericEnumSymbol<?> symbol) {
      values.put(name, Records.word(symbol));
    } else if (value != null) {
      values.put(name, cut(value.toString()));
    }
    return this;
  }

  Map<String, String> values() {
    return values;
  }

  private static String cut(String text) {
    return text.substring(0, Math.min(text.length(), QUOTED_CHARACTERS));
  }
}
