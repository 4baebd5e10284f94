package io.fleetwatch.producers.recordings;

import com.fasterxml.jackson.core.JsonParser;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.producers.text.TextInput;
import io.fleetwatch.producers.text.TimeParser;
import io.fleetwatch.producers.toolfiles.CsvRow;
import io.fleetwatch.producers.toolfiles.ToolFormat;
import io.fleetwatch.producers.toolfiles.ToolOutput;
import io.fleetwatch.producers.toolfiles.ToolSource;
import io.fleetwatch.producers.toolfiles.UnusableFileException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Recognises another tool's file, and hands it to that format's parser. Such a file may be far
 * larger than the heap, so it is never held whole.
 */
final class ToolFileReader implements ToolSource {
  private static final int BATCH_ROWS = 2000;
  private static final int MOST_BAD_ROWS = 20;
  private static final long MOST_REQUESTS = 1_000_000_000;
  private static final Pattern XML_ROOT = Pattern.compile("\\s*+(?:<[?!][^>]*+>\\s*+){0,9}<(\\w+)");
  private static final Map<String, Column> COLUMNS =
      ToolFormat.columns().stream()
          .distinct()
          .collect(Collectors.toMap(name -> name, Column::text));
  private static final Set<String> KEYS =
      COLUMNS.values().stream().map(Column::key).collect(Collectors.toSet());

  private final Path path;
  private final ToolFormat format;
  private final @Nullable CsvTable header;
  private final InputStream in;
  private final @Nullable ZoneId zone;
  private final ToolOutput output;
  private final List<Problem> problems = new ArrayList<>();
  private int badRows;

  private ToolFileReader(
      Path path,
      ToolFormat format,
      @Nullable CsvTable header,
      InputStream in,
      @Nullable ZoneId zone,
      Lease memory) {
    this.path = path;
    this.format = format;
    this.header = header;
    this.in = in;
    this.zone = zone;
    this.output = new ToolOutput(memory);
  }

  /**
   * Reads the file, if it is a tool's.
   *
   * @param start its first bytes, which {@code in} has too
   * @param columns those that the first bytes show
   * @param zone of the machine that wrote it, if known
   */
  static Optional<ToolFile> read(
      Path path, byte[] start, Table columns, InputStream in, @Nullable ZoneId zone, Lease memory)
      throws IOException {
    List<String> head = TableFormat.head(start);
    var root = XML_ROOT.matcher(String.join("\n", head));
    CsvTable header = null;
    Optional<ToolFormat> format;
    if (root.lookingAt()) {
      format = ToolFormat.of(ToolFormat.Syntax.XML, root.group(1)::equals);
    } else if (columns.json()) {
      format =
          ToolFormat.of(ToolFormat.Syntax.JSON, name -> columns.keys().contains(Cells.key(name)));
    } else {
      Optional<CsvTable> found = CsvTable.find(head, KEYS::contains);
      header = found.orElse(null);
      format = found.flatMap(table -> ToolFormat.of(ToolFormat.Syntax.CSV, table::hasColumn));
    }
    return format.isEmpty()
        ? Optional.empty()
        : Optional.of(new ToolFileReader(path, format.get(), header, in, zone, memory).read());
  }

  private ToolFile read() throws IOException {
    Problem failure = null;
    try {
      format.read(this, output);
      if (format.holdsMetrics() && output.series().isEmpty()) {
        failure = Problem.error(Place.of(path.toString()), "it holds no series; check the query");
      }
    } catch (UnusableFileException e) {
      failure = Problem.error(new Place(path.toString(), e.line()), String.valueOf(e.getMessage()));
    }
    if (badRows > MOST_BAD_ROWS) {
      problems.add(
          Problem.error(
              Place.of(path.toString()), "%d rows in all could not be read".formatted(badRows)));
    }
    return new ToolFile(path, format, output, problems, failure);
  }

  @Override
  public @Nullable ZoneId zone() {
    return zone;
  }

  @Override
  public Reader text() throws IOException {
    return TextInput.reader(in);
  }

  @Override
  public JsonParser json() throws IOException {
    return JsonTable.JSON.createParser(new RowReader(text(), true));
  }

  @Override
  public void eachRow(Consumer<CsvRow> reader) throws IOException {
    CsvTable csv = Objects.requireNonNull(header);
    Table batch = csv.columns(path.toString(), Lease.unlimited());
    csv.read(
        batch,
        text(),
        () -> {
          if (batch.lines().size() + batch.problems().size() >= BATCH_ROWS) {
            drain(batch, reader);
          }
        });
    drain(batch, reader);
  }

  private void drain(Table batch, Consumer<CsvRow> reader) {
    List<Column> present =
        COLUMNS.values().stream()
            .filter(c -> batch.has(c) && !c.key().equals(Columns.TIME.key()))
            .toList();
    Numbers numbers =
        new Numbers(
            batch.lines().stream()
                .flatMap(line -> present.stream().map(column -> batch.cell(line, column))),
            batch.separator());
    TimeParser times =
        new TimeParser(batch.lines().stream().map(line -> batch.cell(line, Columns.TIME)));
    batch.problems().forEach(this::report);
    for (Table.Line line : batch.lines()) {
      Row row = new Row(batch, line, numbers, times, output::assume);
      try {
        reader.accept(new NamedCells(row));
      } catch (BadInput e) {
        Place place = new Place(path.toString(), line.number());
        report(
            line.otherwise() == Table.Otherwise.FAULT
                ? Problem.error(place, e.reason())
                : Problem.note(place, Rows.leftOut(line.otherwise())));
      }
    }
    batch.keep(0, 0);
  }

  private void report(Problem problem) {
    boolean isBad = problem.severity() == Severity.ERROR;
    badRows += isBad ? 1 : 0;
    if ((isBad ? badRows : problems.size()) <= MOST_BAD_ROWS) {
      problems.add(problem);
    }
  }

  private record NamedCells(Row row) implements CsvRow {
    @Override
    public String text(String column) {
      return Objects.requireNonNullElse(row.prose(named(column)), "");
    }

    @Override
    public @Nullable Double numberIfAny(String column) {
      return row.number(named(column), 0, 1e15);
    }

    @Override
    public double number(String column) {
      return Row.required(named(column), same -> numberIfAny(column));
    }

    @Override
    public long count(String column) {
      return Row.required(named(column), same -> row.count(same, 0, MOST_REQUESTS));
    }

    @Override
    public boolean flag(String column) {
      Row.required(named(column), row::prose);
      return row.flag(named(column));
    }

    @Override
    public Instant time(String column) {
      return Row.required(named(column), row::time);
    }

    private static Column named(String column) {
      return Objects.requireNonNull(COLUMNS.get(column));
    }
  }
}
