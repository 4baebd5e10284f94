package io.fleetwatch.producers.recordings;

import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.OverBudgetException;
import io.fleetwatch.producers.text.Gzip;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Walks the given paths, hands each table to an {@link Assembly}, and names every other file. */
final class FileSorter {
  private static final int MAX_FILE_BYTES = 64 << 20;
  private static final int PIECE_BYTES = 1 << 16;
  private static final int HEAD_BYTES = RowReader.MAX_ROW_CHARS;

  private static final Pattern DATA_NAME =
      Pattern.compile("(?i).*\\.(csv|tsv|json|jsonl|ndjson|jtl)(\\.gz)?");
  private static final Pattern WORKBOOK_NAME = Pattern.compile("(?i).*\\.(xlsx?|ods)");
  private static final Pattern NO_DATA_NAME =
      Pattern.compile("(?i)\\..*|~\\$.*|__MACOSX|.*(~|\\.(md|html?|pdf|png|svg|py|sh|ipynb|bak))");
  private static final Set<String> EXCHANGE_KEYS = Set.of("request", "capturedata", "customid");
  private static final String NO_COLUMNS =
      "no header names the columns of runs, capacity, requests or metrics,"
          + " and these are not the AWS CLI's scaling activities, a load tool's results or a saved metric query";

  private static final String NO_TOOL =
      "these are not a load tool's results or a saved metric query; send a table of requests with `runs tallies`";

  private final List<Problem> problems = new ArrayList<>();
  private final List<Path> exchangeFiles = new ArrayList<>();
  private final Set<Path> seen = new HashSet<>();
  private final Assembly assembly = new Assembly(problems);
  private final List<ToolFile> toolFiles = new ArrayList<>();
  private final Lease memory;
  private final @Nullable Recording owner;
  private boolean full;

  /** With an {@code owner}, the files are what tools on this machine wrote during its one run. */
  FileSorter(Lease memory, @Nullable Recording owner) {
    this.memory = memory;
    this.owner = owner;
  }

  Reading read(List<Path> paths) {
    paths.forEach(path -> visit(path, true));
    List<Recording> recordings = List.of();
    try {
      if (!full) {
        recordings = withToolFiles(owner == null ? assembly.recordings() : List.of(owner));
      }
    } catch (OverBudgetException e) {
      overflow(toolFiles.get(toolFiles.size() - 1).place());
    }
    return new Reading(recordings, List.copyOf(exchangeFiles), List.copyOf(problems));
  }

  private List<Recording> withToolFiles(List<Recording> recordings) {
    if (toolFiles.isEmpty()) {
      return recordings;
    }
    RunIndex runs = new RunIndex(recordings, owner != null);
    List<ToolFile> tests = toolFiles.stream().filter(f -> !f.format().holdsMetrics()).toList();
    List<ToolFile> queries = toolFiles.stream().filter(f -> f.format().holdsMetrics()).toList();
    LoadTestTallies tallies = new LoadTestTallies(tests, runs, problems, memory);
    SavedMetrics metrics = new SavedMetrics(queries, recordings, runs, problems);
    return recordings.stream()
        .map(
            r ->
                new Recording(
                    r.fleet(),
                    tallies.runsOf(r),
                    r.polls(),
                    tallies.of(r),
                    metrics.of(r),
                    r.activities(),
                    r.transitions()))
        .toList();
  }

  private void visit(Path path, boolean named) {
    if (full) {
      return;
    }
    Place place = Place.of(path.toString());
    // A pipe has no real path, and can't be met twice.
    boolean onDisk = Files.isDirectory(path) || Files.isRegularFile(path);
    try {
      if (!named && matches(NO_DATA_NAME, path)) {
        problems.add(
            Problem.note(place, "left out for its name; give it as an argument to have it read"));
      } else if (!named && !onDisk) {
        passOver(path, "it is a broken link, a pipe or a device");
      } else if (!onDisk || seen.add(path.toRealPath())) {
        readPath(path, named);
      }
    } catch (BadInput e) {
      problems.add(Problem.fatal(new Place(place.file(), e.line()), e.reason()));
    } catch (OverBudgetException e) {
      overflow(place);
    } catch (FileNotFoundException | AccessDeniedException e) {
      String cause = Files.exists(path) ? "no permission to read it" : "no such file or folder";
      problems.add(Problem.fatal(place, cause));
    } catch (IOException e) {
      problems.add(Problem.fatal(place, "can't be read: " + e.getMessage()));
    }
  }

  private void overflow(Place place) {
    full = true;
    problems.add(
        Problem.fatal(
            place,
            "the rows up to this file's are more than a heap of %d MB holds; give fewer rows, or a larger -Xmx in FLEETWATCH_JAVA_OPTS"
                .formatted(Runtime.getRuntime().maxMemory() >> 20)));
  }

  private void readPath(Path path, boolean named) throws IOException {
    if (Files.isDirectory(path)) {
      try (Stream<Path> children = Files.list(path)) {
        children.sorted().forEach(child -> visit(child, false));
      }
      return;
    }
    // Unlike Files.newInputStream's, this stream can be buffered when it is a pipe.
    try (InputStream file = new FileInputStream(path.toFile());
        InputStream in = Gzip.unzipped(file)) {
      readFile(path, in, named);
    }
  }

  private void readFile(Path path, InputStream in, boolean named) throws IOException {
    in.mark(HEAD_BYTES);
    byte[] head = in.readNBytes(HEAD_BYTES);
    in.reset();
    Table columns;
    try {
      columns = TableFormat.columns(head);
    } catch (BadInput e) {
      // Only a fault in a header has a line, and a file with a header is meant as a table.
      if (named || matches(DATA_NAME, path) || e.line() > 0) {
        throw e;
      }
      passOver(path, e.reason());
      return;
    }
    Optional<ToolFile> toolFile =
        TableKind.anyIsCompleteWith(columns.keys()) || holdsExchanges(columns)
            ? Optional.empty()
            : ToolFileReader.read(
                path, head, columns, in, owner == null ? null : ZoneId.systemDefault(), memory);
    if (toolFile.isPresent()) {
      toolFiles.add(toolFile.get());
    } else if (owner != null) {
      refuse(path, named, head.length == 0 ? "the file is empty" : NO_TOOL);
    } else if (holdsExchanges(columns)) {
      exchangeFiles.add(path);
    } else if (TableKind.of(columns).isPresent()
        || (columns.json() && (named || matches(DATA_NAME, path)))) {
      readTable(path, in, named);
    } else {
      refuse(path, named, head.length == 0 ? "the file is empty" : NO_COLUMNS);
    }
  }

  private static boolean holdsExchanges(Table columns) {
    return columns.json()
        && !TableKind.anyIsCompleteWith(columns.keys())
        && EXCHANGE_KEYS.stream().anyMatch(columns.keys()::contains);
  }

  private void readTable(Path path, InputStream in, boolean named) throws IOException {
    Rows rows;
    try (Lease file = memory.part()) {
      byte[] content = readWhole(in, file);
      rows = new Rows(path.toString(), content, memory);
    }
    Optional<TableKind> kind = rows.kind();
    if (kind.isPresent()) {
      assembly.add(kind.get(), rows);
      problems.addAll(rows.problems());
    } else if (!rows.isEmpty()) {
      refuse(path, named, NO_COLUMNS);
    }
    if (rows.isEmpty()) {
      problems.add(Problem.note(Place.of(path.toString()), "holds no rows"));
    }
  }

  private static byte[] readWhole(InputStream in, Lease memory) throws IOException {
    List<byte[]> pieces = new ArrayList<>();
    int size = 0;
    for (byte[] piece = in.readNBytes(PIECE_BYTES);
        piece.length > 0;
        piece = in.readNBytes(PIECE_BYTES)) {
      pieces.add(piece);
      size += piece.length;
      if (size > MAX_FILE_BYTES) {
        throw new BadInput("larger than %d MiB; split it".formatted(MAX_FILE_BYTES >> 20));
      }
      memory.resize(2L * size);
    }
    ByteBuffer whole = ByteBuffer.allocate(size);
    pieces.forEach(whole::put);
    memory.resize(size);
    return whole.array();
  }

  private void refuse(Path path, boolean named, String cause) {
    if (named) {
      throw new BadInput(cause);
    }
    passOver(path, cause);
  }

  /** A folder may hold anything, but a file with the name of data was probably meant to count. */
  private void passOver(Path path, String cause) {
    boolean meant = matches(DATA_NAME, path) || matches(WORKBOOK_NAME, path);
    problems.add(
        new Problem(
            meant ? Problem.Severity.WARNING : Problem.Severity.NOTE,
            Place.of(path.toString()),
            "left out: " + cause));
  }

  private static boolean matches(Pattern name, Path path) {
    return name.matcher(String.valueOf(path.getFileName())).matches();
  }
}
