package io.fleetwatch.producers.recordings;

import static java.util.stream.Collectors.joining;

import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.producers.recordings.Table.Otherwise;
import io.fleetwatch.producers.text.TimeParser;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One file or request body, read as facts of one kind. A bad row is left out and reported; a table
 * that can't be read at all throws {@link BadInput}.
 */
public final class Rows {
  /** What a run holds beyond its row: its trial, its standing and their printed forms. */
  private static final int RUN_BYTES = 16 << 10;

  /** The same for a fleet: its lists, its reports and its timeline. */
  private static final int FLEET_BYTES = 4 << 10;

  private final String file;
  private final Lease memory;
  private final Table table;
  private final List<Problem> problems = new ArrayList<>();
  private final Set<String> assumptions = new HashSet<>();

  /**
   * Reads CSV, JSON Lines or a JSON array.
   *
   * @param file a name for messages
   * @param memory is charged for the rows and for what is made of them, but not for the content
   */
  public Rows(String file, byte[] content, Lease memory) {
    this.file = file;
    this.memory = memory;
    this.table = TableFormat.parse(file, content, memory);
    problems.addAll(table.problems());
  }

  /** Parts of runs. Only the id is required, and a fleet's resource is empty if not given. */
  public List<Placed<Run>> runMarks() {
    require(TableKind.RUNS, List.of(Columns.RUN_ID));
    return read(
        TableKind.RUNS,
        row -> Facts.fleet(row, Objects.requireNonNullElse(row.name(Columns.RESOURCE), "")),
        Facts::runMark);
  }

  public List<Placed<Poll>> polls() {
    return readWhole(TableKind.CAPACITY, Facts::fleet, Facts::poll);
  }

  public List<Placed<RequestTally>> tallies() {
    return readWhole(TableKind.REQUESTS, Facts::fleet, Facts::tally);
  }

  public List<Placed<MetricPoint>> points() {
    return readWhole(TableKind.METRICS, Facts::fleet, Facts::point);
  }

  public List<Problem> problems() {
    return List.copyOf(problems);
  }

  Optional<TableKind> kind() {
    return TableKind.of(table);
  }

  /** A header alone, or the JSON that the AWS CLI prints for a fleet that never scaled. */
  boolean isEmpty() {
    return table.lines().isEmpty() && table.problems().isEmpty();
  }

  static String leftOut(Otherwise what) {
    return "left out as " + what.description;
  }

  /** A study that lacks one of its runs may crown the wrong winner, so no row may be lost. */
  List<Placed<Run>> runs() {
    List<Placed<Run>> runs = readWhole(TableKind.RUNS, Facts::fleet, Facts::wholeRun);
    problems.replaceAll(
        p -> p.severity() == Severity.ERROR ? Problem.fatal(p.place(), p.cause()) : p);
    return runs;
  }

  List<Placed<AlarmTransition>> transitions() {
    return readWhole(TableKind.ALARMS, Facts::fleet, Facts::transition);
  }

  List<Placed<Activity>> activities() {
    return readWhole(TableKind.ACTIVITIES, Activities::fleet, Activities::read).stream()
        .flatMap(row -> row.fact().stream().map(one -> new Placed<>(row.place(), row.fleet(), one)))
        .toList();
  }

  private <T> List<Placed<T>> readWhole(
      TableKind kind, Function<Row, FleetId> fleet, Function<Row, T> fact) {
    require(kind, kind.required());
    return read(kind, fleet, fact);
  }

  private void require(TableKind kind, List<Column> columns) {
    List<Column> missing = columns.stream().filter(column -> !table.has(column)).toList();
    if (!missing.isEmpty() && !(table.json() && table.lines().isEmpty())) {
      throw new BadInput(
          table.headerLine(),
          "missing column %s; a table of %s needs %s"
              .formatted(names(missing), kind, names(columns)));
    }
  }

  private <T> List<Placed<T>> read(
      TableKind kind, Function<Row, FleetId> fleet, Function<Row, T> fact) {
    warnOfNearMisses(kind);
    Numbers numbers = new Numbers(cells(kind, Column.Type.NUMBER), table.separator());
    TimeParser times = new TimeParser(cells(kind, Column.Type.TIME));
    int width = kind.required().stream().mapToInt(table::position).max().orElse(0);
    Map<FleetId, FleetId> fleets = new HashMap<>();
    List<Placed<T>> entries = new ArrayList<>();
    for (Table.Line line : table.lines()) {
      Place place = new Place(file, line.number());
      Row row = new Row(table, line, numbers, times, assumption -> assume(place, assumption));
      try {
        if (kind == TableKind.RUNS) {
          memory.take(RUN_BYTES);
        } else if (line.width() <= width) {
          throw new BadInput("the row has too few values; is the file cut short?");
        }
        // A mark needs only an id, which any title would pass for.
        if (line.otherwise() != Otherwise.FAULT && !hasTime(kind, line)) {
          throw new BadInput("the row has no time");
        }
        FleetId named = fleets.computeIfAbsent(fleet.apply(row), this::hold);
        entries.add(new Placed<>(place, named, fact.apply(row)));
        if (line.otherwise() == Otherwise.COMMENT) {
          assume(place, "rows such as this were read as data; a comment has a space after its #");
        }
      } catch (BadInput e) {
        problems.add(failure(kind, line, place, e));
      }
    }
    return entries;
  }

  private FleetId hold(FleetId fleet) {
    memory.take(FLEET_BYTES);
    return fleet;
  }

  /** A line with a time and a resource was meant as data, whatever it is called. */
  private Problem failure(TableKind kind, Table.Line line, Place place, BadInput cause) {
    boolean meant = hasTime(kind, line) && !table.cell(line, Columns.RESOURCE).isEmpty();
    return switch (line.otherwise()) {
      case FAULT -> Problem.error(place, cause.reason());
      case TITLE, COMMENT ->
          new Problem(
              meant && line.width() >= kind.required().size() ? Severity.WARNING : Severity.NOTE,
              place,
              leftOut(line.otherwise()));
      case LABELS, TOTALS ->
          meant
              ? Problem.error(place, cause.reason())
              : Problem.note(place, leftOut(line.otherwise()));
    };
  }

  private boolean hasTime(TableKind kind, Table.Line line) {
    return kind.columns().stream()
        .filter(column -> column.type() == Column.Type.TIME)
        .map(column -> table.cell(line, column))
        .anyMatch(cell -> !cell.isEmpty() && Character.isDigit(cell.charAt(0)));
  }

  /** Unknown columns are allowed, but one called {@code spike_time} was surely meant to count. */
  private void warnOfNearMisses(TableKind kind) {
    for (Column absent : kind.columns()) {
      for (String key : table.keys()) {
        boolean near = key.startsWith(absent.key()) || absent.key().startsWith(key);
        if (near
            && key.length() > 2
            && !table.has(absent)
            && !TableKind.isColumn(key)
            && !Columns.POLICY.contains(absent)
            && !Columns.POLL_DETAILS.contains(absent)) {
          assume(
              new Place(file, table.headerLine()),
              "column %s was ignored; if it is %s, give it that name"
                  .formatted(BadInput.quote(key), absent));
        }
      }
    }
  }

  private Stream<String> cells(TableKind kind, Column.Type type) {
    return kind.columns().stream()
        .filter(column -> column.type() == type && table.has(column))
        .flatMap(column -> table.lines().stream().map(line -> table.cell(line, column)));
  }

  private void assume(Place place, String assumption) {
    if (assumptions.add(assumption)) {
      problems.add(Problem.warning(place, assumption));
    }
  }

  private static String names(List<Column> columns) {
    return columns.stream().map(Column::name).collect(joining(", "));
  }
}
