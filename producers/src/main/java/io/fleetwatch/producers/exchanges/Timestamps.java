package io.fleetwatch.producers.exchanges;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * An exchange's time as programs log it: ISO 8601, in UTC if it has no zone, or since the epoch.
 */
final class Timestamps {
  private static final Pattern EPOCH = Pattern.compile("\\d+(\\.\\d+)?([eE]\\+?\\d+)?");
  private static final Instant LATEST = Instant.parse("2200-01-01T00:00:00Z");
  private static final DateTimeFormatter ISO =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .appendPattern("[ ][XXX][XX][X][ ]['UTC']")
          .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private Timestamps() {}

  static Instant parse(String name, String given) throws UnreadableException {
    String text = given.strip();
    try {
      Instant time =
          EPOCH.matcher(text).matches()
              ? sinceEpoch(Double.parseDouble(text))
              : OffsetDateTime.parse(text.replaceFirst(" ", "T").replace(',', '.'), ISO)
                  .toInstant();
      if (!time.isBefore(Instant.EPOCH) && time.isBefore(LATEST)) {
        return time.truncatedTo(ChronoUnit.MILLIS);
      }
    } catch (DateTimeException expected) {
      // The message below says what would be understood.
    }
    throw new UnreadableException(
        "%s \"%s\" is not a time; write it as 2026-03-10T09:00:00Z or in epoch seconds"
            .formatted(name, Json.shortened(text, 40)));
  }

  /** Seconds, milliseconds, microseconds and nanoseconds differ in size for centuries to come. */
  private static Instant sinceEpoch(double value) {
    double perMilli = value < 1e11 ? 1e-3 : value < 1e14 ? 1 : value < 1e17 ? 1e3 : 1e6;
    return Instant.ofEpochMilli(Math.round(value / perMilli));
  }
}
