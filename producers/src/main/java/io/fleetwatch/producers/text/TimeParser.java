package io.fleetwatch.producers.text;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads times as people and programs write them, to the millisecond. */
public final class TimeParser {
  public static final String REMEDY = "write it as 2026-03-10T09:00:00Z, or in epoch seconds";
  private static final Instant LATEST = Instant.parse("2200-01-01T00:00:00Z");

  private static final String USUAL = "0000-00-00T00:00:00Z";
  private static final Pattern EPOCH =
      Pattern.compile("\\d{1,19}([.,]\\d{1,30})?([eE]\\+?\\d{1,2})?");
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

  /** For a time that stands alone. */
  public TimeParser() {
    this(Stream.empty());
  }

  /** For the times of one table, whose other dates settle what 03/10/2026 means. */
  public TimeParser(Stream<String> others) {
    boolean day = false;
    boolean month = false;
    Matcher date = YEAR_LAST.matcher("");
    for (Iterator<String> each = others.iterator(); each.hasNext(); ) {
      if (date.reset(each.next()).lookingAt()) {
        day |= number(date, 1) > 12;
        month |= number(date, 3) > 12;
      }
    }
    this.showsDayFirst = day;
    this.showsMonthFirst = month;
  }

  /**
   * Reads a time from 1970 to 2199, and tells of anything that it had to assume.
   *
   * @throws IllegalArgumentException whose message completes a sentence that starts with the text
   */
  public Instant read(String given, Consumer<String> assumptions) {
    String text = given.strip().toUpperCase(Locale.ROOT);
    try {
      Instant time =
          isUsual(text)
              ? usual(text)
              : EPOCH.matcher(text).matches() ? epoch(text) : stamp(text, assumptions);
      if (time.isBefore(Instant.EPOCH) || !time.isBefore(LATEST)) {
        throw wrong("would be " + time + ", which is too far from today");
      }
      return time.truncatedTo(ChronoUnit.MILLIS);
    } catch (DateTimeException | ArithmeticException e) {
      throw wrong("is not a time that exists");
    }
  }

  private static IllegalArgumentException wrong(String why) {
    return new IllegalArgumentException(why + "; " + REMEDY);
  }

  /** Most files have only this form, by the hundred thousand, and the patterns are slow. */
  private static boolean isUsual(String text) {
    boolean fits = text.length() == USUAL.length();
    for (int i = 0; fits && i < USUAL.length(); i++) {
      char c = text.charAt(i);
      fits = USUAL.charAt(i) == (c >= '0' && c <= '9' ? '0' : c);
    }
    return fits;
  }

  private static Instant usual(String text) {
    return LocalDateTime.of(
            Integer.parseInt(text, 0, 4, 10),
            Integer.parseInt(text, 5, 7, 10),
            Integer.parseInt(text, 8, 10, 10),
            Integer.parseInt(text, 11, 13, 10),
            Integer.parseInt(text, 14, 16, 10),
            Integer.parseInt(text, 17, 19, 10))
        .toInstant(ZoneOffset.UTC);
  }

  private static Instant epoch(String text) {
    BigDecimal value = new BigDecimal(text.replace(',', '.'));
    int digits = value.precision() - value.scale();
    // Seconds, milliseconds, microseconds and nanoseconds differ in length for centuries to come.
    int shift = digits <= 11 ? 3 : digits <= 14 ? 0 : digits <= 17 ? -3 : -6;
    return Instant.ofEpochMilli(
        value.movePointRight(shift).setScale(0, RoundingMode.DOWN).longValueExact());
  }

  private Instant stamp(String text, Consumer<String> assumptions) {
    Matcher compact = COMPACT.matcher(text);
    Matcher stamp =
        STAMP.matcher(compact.lookingAt() ? compact.replaceFirst("$1-$2-$3T$4:$5:$6") : text);
    if (!stamp.matches()) {
      throw wrong("is not a date with a time of day");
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
      throw wrong("has a date in an unknown form");
    }
    int first = number(date, 1);
    int second = number(date, 3);
    boolean dotted = date.group(2).equals(".");
    if (!dotted && first != second && showsDayFirst == showsMonthFirst) {
      throw wrong("may have the day or the month first");
    }
    return showsMonthFirst && !showsDayFirst
        ? LocalDate.of(number(date, 4), first, second)
        : LocalDate.of(number(date, 4), second, first);
  }

  private static int number(Matcher match, int group) {
    return Integer.parseInt(match.group(group));
  }
}
