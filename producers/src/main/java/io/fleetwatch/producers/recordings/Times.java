package io.fleetwatch.producers.recordings;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads one table's times, to the millisecond. Its other dates settle what 03/10/2026 means. */
final class Times {
  private static final String FIX = "write it as 2026-03-10T09:00:00Z, or in epoch seconds";
  private static final Instant EARLIEST = Instant.parse("2000-01-01T00:00:00Z");
  private static final Instant LATEST = Instant.parse("2200-01-01T00:00:00Z");

  private static final Pattern EPOCH =
      Pattern.compile("\\d{1,19}([.,]\\d{1,12})?([eE]\\+?\\d{1,2})?");
  private static final Pattern ROUNDED_EPOCH = Pattern.compile("\\d([.,]\\d{1,5})?E\\+\\d\\d");
  private static final Pattern STAMP =
      Pattern.compile(
          "(?<date>.{6,20}?)(T|,? +)(?<h>\\d{1,2}):(?<m>\\d\\d)(:(?<s>\\d\\d)([.,](?<f>\\d{1,9}))?)?"
              + " ?(?<half>[AP]M)? ?(?<utc>Z|UTC|GMT)?(?<offset>[+-]\\d\\d(:?\\d\\d)?)?( UTC|\\[[\\w/+-]+])?");
  private static final Pattern COMPACT =
      Pattern.compile("^(\\d{4})(\\d\\d)(\\d\\d)T(\\d\\d)(\\d\\d)(\\d\\d)");
  private static final Pattern YEAR_FIRST = Pattern.compile("(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)");
  private static final Pattern YEAR_LAST = Pattern.compile("(\\d\\d?)([-/.])(\\d\\d?)\\2(\\d{4})");
  private static final Pattern NAMED = Pattern.compile("(\\d\\d?)[ -]([A-Z]{3,9})[ -](\\d{4})");

  private final boolean showsDayFirst;
  private final boolean showsMonthFirst;

  Times(Stream<String> cells) {
    boolean day = false;
    boolean month = false;
    for (Matcher date : cells.map(YEAR_LAST::matcher).filter(Matcher::lookingAt).toList()) {
      day |= number(date, 1) > 12;
      month |= number(date, 3) > 12;
    }
    this.showsDayFirst = day;
    this.showsMonthFirst = month;
  }

  Instant read(String cell, Consumer<String> assumptions) {
    String text = Cells.ascii(cell).toUpperCase(Locale.ROOT);
    try {
      Instant time = EPOCH.matcher(text).matches() ? epoch(text) : stamp(text, assumptions);
      if (time.isBefore(EARLIEST) || time.isAfter(LATEST)) {
        throw new BadInput("would be " + time + ", which is too far from today; " + FIX);
      }
      return time.truncatedTo(ChronoUnit.MILLIS);
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadInput("is not a time that exists; " + FIX);
    }
  }

  private static Instant epoch(String text) {
    if (ROUNDED_EPOCH.matcher(text).matches()) {
      throw new BadInput("has lost digits in a spreadsheet; save the column as whole numbers");
    }
    BigDecimal value = new BigDecimal(text.replace(',', '.'));
    int digits = value.precision() - value.scale();
    if (digits == 5) {
      throw new BadInput("looks like a spreadsheet's day number; " + FIX);
    }
    // Seconds, milliseconds, microseconds and nanoseconds differ in length for centuries to come.
    int shift = digits <= 11 ? 3 : digits <= 14 ? 0 : digits <= 17 ? -3 : -6;
    return Instant.ofEpochMilli(
        value.movePointRight(shift).setScale(0, RoundingMode.DOWN).longValueExact());
  }

  private Instant stamp(String text, Consumer<String> assumptions) {
    Matcher stamp = STAMP.matcher(COMPACT.matcher(text).replaceFirst("$1-$2-$3T$4:$5:$6"));
    if (!stamp.matches()) {
      throw new BadInput("is not a date with a time of day; " + FIX);
    }
    int hour = Integer.parseInt(stamp.group("h"));
    if (stamp.group("half") != null && hour <= 12) {
      hour = hour % 12 + (stamp.group("half").equals("PM") ? 12 : 0);
    }
    String fraction = stamp.group("f") == null ? "" : stamp.group("f");
    LocalTime time =
        LocalTime.of(
            hour,
            Integer.parseInt(stamp.group("m")),
            stamp.group("s") == null ? 0 : Integer.parseInt(stamp.group("s")),
            Integer.parseInt((fraction + "000000000").substring(0, 9)));
    LocalDate date = date(stamp.group("date"));
    String offset = stamp.group("offset");
    if (offset == null && stamp.group("utc") == null) {
      assumptions.accept("times without a zone were read as UTC");
    }
    return date.atTime(time).toInstant(offset == null ? ZoneOffset.UTC : ZoneOffset.of(offset));
  }

  private LocalDate date(String text) {
    Matcher date = YEAR_FIRST.matcher(text);
    if (date.matches()) {
      return LocalDate.of(number(date, 1), number(date, 2), number(date, 3));
    }
    date = NAMED.matcher(text);
    if (date.matches()) {
      for (Month month : Month.values()) {
        if (month.name().startsWith(date.group(2))) {
          return LocalDate.of(number(date, 3), month, number(date, 1));
        }
      }
    }
    date = YEAR_LAST.matcher(text);
    if (!date.matches()) {
      throw new BadInput("has a date in an unknown form; " + FIX);
    }
    int first = number(date, 1);
    int second = number(date, 3);
    boolean dotted = date.group(2).equals(".");
    if (!dotted && first != second && showsDayFirst == showsMonthFirst) {
      throw new BadInput("may have the day or the month first; " + FIX);
    }
    return showsMonthFirst && !showsDayFirst
        ? LocalDate.of(number(date, 4), first, second)
        : LocalDate.of(number(date, 4), second, first);
  }

  private static int number(Matcher match, int group) {
    return Integer.parseInt(match.group(group));
  }
}
