package io.fleetwatch.producers.recordings;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.producers.text.TimeParser;
import io.fleetwatch.schemas.Records;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.avro.generic.GenericEnumSymbol;
import org.jspecify.annotations.Nullable;

/** A row's cells as typed values. Each is null if empty, and throws {@link BadInput} if wrong. */
final class Row {
  private static final int MAX_NAME_CHARS = 512;
  private static final Set<String> NO_VALUE = Set.of("", "-", "null", "none", "na", "n/a");
  private static final Instant EARLIEST = Instant.parse("2000-01-01T00:00:00Z");
  private static final Pattern ROUNDED_EPOCH = Pattern.compile("\\d([.,]\\d{1,5})?[eE]\\+\\d\\d");
  private static final Pattern DAY_NUMBER = Pattern.compile("\\d{5}([.,]\\d+)?");

  private final Table table;
  private final Table.Line line;
  private final Numbers numbers;
  private final TimeParser times;
  private final Consumer<String> assumptions;

  Row(
      Table table,
      Table.Line line,
      Numbers numbers,
      TimeParser times,
      Consumer<String> assumptions) {
    this.table = table;
    this.line = line;
    this.numbers = numbers;
    this.times = times;
    this.assumptions = assumptions;
  }

  static <T> T required(Column column, Function<Column, @Nullable T> reader) {
    T value = reader.apply(column);
    if (value == null) {
      throw new BadInput(column + " has no value");
    }
    return value;
  }

  @Nullable String prose(Column column) {
    String cell = table.cell(line, column);
    return cell.isEmpty() ? null : table.json() ? cell : Cells.unguard(cell);
  }

  @Nullable String name(Column column) {
    String name = prose(column);
    if (name != null && name.length() > MAX_NAME_CHARS) {
      throw wrong(column, "is longer than " + MAX_NAME_CHARS + " characters");
    }
    if (name != null && name.indexOf('\uFFFD') >= 0) {
      assume("some characters of " + column + " could not be read; save the file as UTF-8");
    }
    return name;
  }

  /** In lower case; empty if the cell is. */
  String keyword(Column column) {
    return Cells.key(table.cell(line, column));
  }

  <E extends GenericEnumSymbol<E>> @Nullable E symbol(Column column, E[] symbols) {
    if (prose(column) == null) {
      return null;
    }
    String word = keyword(column);
    List<String> words = Arrays.stream(symbols).map(Records::word).toList();
    for (int i = 0; i < symbols.length; i++) {
      if (words.get(i).replace("_", "").equals(word)) {
        return symbols[i];
      }
    }
    throw wrong(column, "is not one of " + String.join(", ", words));
  }

  JsonNode json(Column column) {
    try {
      return JsonTable.JSON.readTree(required(column, this::prose));
    } catch (JsonProcessingException e) {
      throw wrong(column, "is not JSON");
    }
  }

  boolean flag(Column column) {
    return switch (keyword(column)) {
      case "true", "yes", "1" -> true;
      case "false", "no", "0", "" -> false;
      default -> throw wrong(column, "is neither true nor false");
    };
  }

  @Nullable Instant time(Column column) {
    return read(column, this::time);
  }

  private Instant time(String cell) {
    if (cell.indexOf('+') >= 0 && ROUNDED_EPOCH.matcher(cell).matches()) {
      throw new BadInput("has lost digits in a spreadsheet; save the column as whole numbers");
    }
    Instant time;
    try {
      time = times.read(Cells.ascii(cell), assumptions);
    } catch (IllegalArgumentException e) {
      throw new BadInput(String.valueOf(e.getMessage()));
    }
    if (time.isBefore(EARLIEST)) {
      String why =
          DAY_NUMBER.matcher(cell).matches()
              ? "looks like a spreadsheet's day number"
              : "would be " + time + ", which is too far from today";
      throw new BadInput(why + "; " + TimeParser.REMEDY);
    }
    return time;
  }

  @Nullable Double number(Column column, double least, double most) {
    BigDecimal number = read(column, cell -> numbers.read(cell, false, assumptions));
    return number == null ? null : within(column, number, least, most).doubleValue();
  }

  @Nullable Long count(Column column, long least, long most) {
    BigDecimal number = read(column, cell -> numbers.read(cell, true, assumptions));
    if (number != null && number.stripTrailingZeros().scale() > 0) {
      throw wrong(column, "is not a whole number");
    }
    return number == null
        ? null
        : within(column, number, (double) least, (double) most).longValue();
  }

  @Nullable Integer integer(Column column, int least, int most) {
    Long count = count(column, least, most);
    return count == null ? null : count.intValue();
  }

  void assume(String assumption) {
    assumptions.accept(assumption);
  }

  BadInput wrong(Column column, String why) {
    return new BadInput(column + " " + BadInput.quote(table.cell(line, column)) + " " + why);
  }

  private BigDecimal within(Column column, BigDecimal number, double least, double most) {
    if (number.doubleValue() < least) {
      throw wrong(column, "is below " + plain(least));
    }
    if (number.doubleValue() > most) {
      throw wrong(column, "is above " + plain(most));
    }
    return number;
  }

  static String plain(double number) {
    return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }

  private <T> @Nullable T read(Column column, Function<String, T> parser) {
    String cell = table.cell(line, column);
    try {
      return cell.isEmpty() || NO_VALUE.contains(cell.toLowerCase(Locale.ROOT))
          ? null
          : parser.apply(cell);
    } catch (BadInput e) {
      throw wrong(column, e.reason());
    }
  }
}
