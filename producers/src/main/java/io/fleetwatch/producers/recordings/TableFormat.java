package io.fleetwatch.producers.recordings;

import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.text.TextInput;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.CharArrayReader;
import java.io.IOException;
import java.io.Reader;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells CSV from JSON by a file's first lines, and hands the file to that format's parser. */
final class TableFormat {
  private static final int HEAD_LINES = 100;
  private static final Pattern JSON_START = Pattern.compile("\\{|\\[\\s*+([\\[{\\]]|$)");
  private static final Pattern NO_CONTENT = Pattern.compile("$|#|//|```");
  private static final Set<String> ARCHIVE_STARTS = Set.of("504b0304", "d0cf11e0");

  /** A parser holds this much for each character of a row that is all tiny cells. */
  private static final int BYTES_PER_ROW_CHAR = 32;

  /** Opens the text at its start. */
  interface Source {
    BufferedReader open() throws IOException;
  }

  private TableFormat() {}

  static Table parse(String file, byte[] content, Lease memory) {
    try (Lease scratch = memory.part()) {
      Source source =
          () -> {
            scratch.resize(content.length);
            BufferedReader text = TextInput.reader(content);
            scratch.resize(
                (long) BYTES_PER_ROW_CHAR * Math.min(content.length, RowReader.MAX_ROW_CHARS));
            return text;
          };
      BufferedReader text = source.open();
      List<String> head = head(content, text);
      Optional<CsvTable> csv = csv(head);
      if (csv.isPresent()) {
        return csv.get().read(file, text, memory);
      }
      return holdsJson(head)
          ? JsonTable.read(file, text, source, memory)
          : new Table(file, false, ',', 1, memory);
    } catch (IOException e) {
      throw new BadInput("can't be read: " + e.getMessage());
    }
  }

  /** A table whose columns are those that a file's first bytes show. Its rows mean nothing. */
  static Table columns(byte[] start) throws IOException {
    Source source = () -> TextInput.reader(new ByteArrayInputStream(start));
    List<String> head = head(start, source.open());
    Optional<CsvTable> csv = csv(head);
    if (csv.isPresent()) {
      return csv.get().columns("", Lease.unlimited());
    }
    return holdsJson(head)
        ? JsonTable.columns(source)
        : new Table("", false, ',', 1, Lease.unlimited());
  }

  /** The first lines in a file's first bytes. */
  static List<String> head(byte[] start) throws IOException {
    return head(start, TextInput.reader(new ByteArrayInputStream(start)));
  }

  private static Optional<CsvTable> csv(List<String> head) {
    return startsAsJson(head) ? Optional.empty() : CsvTable.find(head, TableKind::isColumn);
  }

  private static boolean startsAsJson(List<String> head) {
    return head.stream()
        .map(String::strip)
        .filter(line -> !NO_CONTENT.matcher(line).lookingAt())
        .limit(1)
        .anyMatch(line -> JSON_START.matcher(line).lookingAt());
  }

  private static boolean holdsJson(List<String> head) {
    return startsAsJson(head) || head.stream().anyMatch(line -> line.startsWith("{\""));
  }

  /** Leaves the text where it was. */
  private static List<String> head(byte[] content, BufferedReader text) throws IOException {
    if (ARCHIVE_STARTS.contains(
        HexFormat.of().formatHex(content, 0, Math.min(4, content.length)))) {
      throw new BadInput("this is a workbook or an archive; save each table as a CSV file");
    }
    char[] chars = new char[Math.min(content.length, RowReader.MAX_ROW_CHARS)];
    text.mark(chars.length + 1);
    int count = 0;
    for (int more;
        count < chars.length && (more = text.read(chars, count, chars.length - count)) > 0; ) {
      count += more;
    }
    text.reset();
    Reader start = new RowReader(new CharArrayReader(chars, 0, count), false);
    return new BufferedReader(start).lines().limit(HEAD_LINES).toList();
  }
}
