package io.fleetwatch.producers.recordings;

import java.math.BigDecimal;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads one table's numbers. Whether {@code 1,234} is a little over one or over a thousand is
 * settled by the table's other numbers, then by its separator, and is otherwise refused.
 */
final class Numbers {
  private static final int MAX_CHARS = 60;
  private static final Pattern TWO_WAYS = Pattern.compile("[+-]?[1-9]\\d{0,2}([.,])(\\d{3})");
  private static final Pattern WITH_POINT = notation("\\.", "[, ']");
  private static final Pattern WITH_COMMA = notation(",", "[. ']");

  private final boolean showsPoint;
  private final boolean showsComma;
  private final boolean semicolons;

  Numbers(Stream<String> cells, char separator) {
    boolean point = false;
    boolean comma = false;
    Iterator<String> marked = cells.filter(c -> c.contains(".") || c.contains(",")).iterator();
    while (marked.hasNext()) {
      String number = bare(marked.next());
      boolean plain = isPlain(number);
      boolean asPoint = plain || fits(WITH_POINT, number);
      boolean asComma = !plain && fits(WITH_COMMA, number);
      point |= asPoint && !asComma;
      comma |= asComma && !asPoint;
    }
    this.showsPoint = point;
    this.showsComma = comma;
    this.semicolons = separator == ';';
  }

  private static Pattern notation(String decimal, String thousands) {
    return Pattern.compile(
        "[+-]?(?=%1$s?\\d)([1-9]\\d{0,2}(%2$s\\d{3})+|\\d*)(%1$s\\d*)?([eE][+-]?\\d{1,3})?"
            .formatted(decimal, thousands));
  }

  BigDecimal read(String cell, boolean whole, Consumer<String> assumptions) {
    String number = bare(cell);
    if (isPlain(number)) {
      return new BigDecimal(number);
    }
    Matcher twoWays = TWO_WAYS.matcher(number);
    boolean point;
    if (twoWays.matches()) {
      boolean hasPoint = twoWays.group(1).equals(".");
      point = hasPoint == isDecimal(hasPoint, twoWays.group(2), whole, assumptions);
    } else {
      point = fits(WITH_POINT, number);
      if (!point && !fits(WITH_COMMA, number)) {
        throw new BadInput("is not a number");
      }
    }
    String digits = number.replace(" ", "").replace("'", "");
    return new BigDecimal(
        point ? digits.replace(",", "") : digits.replace(".", "").replace(',', '.'));
  }

  /** Whether the one mark in a number such as 1.234 or 1,234 starts its decimals. */
  private boolean isDecimal(
      boolean hasPoint, String after, boolean whole, Consumer<String> assumptions) {
    if (showsPoint != showsComma) {
      return hasPoint == showsPoint;
    }
    if (!semicolons && (hasPoint || whole)) {
      return hasPoint;
    }
    if (semicolons && !whole) {
      assumptions.accept("numbers such as 1.234 or 1,234 were read as decimals, not as thousands");
      return true;
    }
    if (semicolons && !after.equals("000")) {
      return false;
    }
    throw new BadInput(
        "may have decimals or thousands; write it with a decimal point and no thousands mark");
  }

  /**
   * Digits, perhaps with a point that can't mark thousands. Most numbers are, and need no pattern.
   */
  private static boolean isPlain(String number) {
    int point = number.indexOf('.');
    boolean plain = !number.isEmpty() && number.length() <= MAX_CHARS && point != 0;
    for (int i = 0; plain && i < number.length(); i++) {
      plain = i == point || (number.charAt(i) >= '0' && number.charAt(i) <= '9');
    }
    return plain && (point < 0 || number.length() - point != ".000".length());
  }

  private static boolean fits(Pattern notation, String number) {
    return number.length() <= MAX_CHARS && notation.matcher(number).matches();
  }

  /** A price may carry its currency sign on either side. */
  private static String bare(String cell) {
    String number = Cells.ascii(cell);
    if (!number.isEmpty() && isCurrency(number.charAt(0))) {
      return number.substring(1).strip();
    }
    if (!number.isEmpty() && isCurrency(number.charAt(number.length() - 1))) {
      return number.substring(0, number.length() - 1).strip();
    }
    return number;
  }

  private static boolean isCurrency(char c) {
    return Character.getType(c) == Character.CURRENCY_SYMBOL;
  }
}
