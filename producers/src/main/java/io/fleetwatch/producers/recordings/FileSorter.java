package io.fleetwatch.producers.recordings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.fleetwatch.producers.text.Gzip;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Walks the given paths and hands each file's rows to an {@link Assembly}. */
final class FileSorter {
  static final int MAX_FILE_BYTES = 64 << 20;
  private static final int HEAD_BYTES = 1 << 20;

  private static final Pattern DATA_NAME =
      Pattern.compile("(?i).*\\.(csv|tsv|json|jsonl|ndjson)(\\.gz)?");
  private static final Pattern WORKBOOK_NAME = Pattern.compile("(?i).*\\.(xlsx?|ods)");
  private static final Pattern PASSED_OVER =
      Pattern.compile("(?i)\\..*|~\\$.*|__MACOSX|.*(~|\\.(md|html?|pdf|png|svg|py|sh|ipynb|bak))");
  private static final Pattern EXCHANGE =
      Pattern.compile("[{,]\\s*+\"(request|captureData)\"\\s*+:");

  private final List<Problem> problems = new ArrayList<>();
  private final List<Path> exchangeFiles = new ArrayList<>();
  private final Set<Path> seen = new HashSet<>();
  private final Assembly assembly = new Assembly(problems);

  Reading read(List<Path> paths) {
    paths.forEach(path -> visit(path, true));
    List<Recording> recordings = assembly.recordings();
    return new Reading(recordings, List.copyOf(exchangeFiles), List.copyOf(problems));
  }

  private void visit(Path path, boolean named) {
    Place place = Place.of(path.toString());
    try {
      // A pipe has no real path, and can't be met twice.
      boolean onDisk = Files.isDirectory(path) || Files.isRegularFile(path);
      if (onDisk ? !seen.add(path.toRealPath()) : !named) {
        return;
      }
      if (Files.isDirectory(path)) {
        try (Stream<Path> children = Files.list(path)) {
          children
              .filter(child -> !matches(PASSED_OVER, child))
              .sorted()
              .forEach(child -> visit(child, false));
        }
      } else {
        readFile(path, named);
      }
    } catch (BadInput e) {
      problems.add(Problem.fatal(new Place(place.file(), e.line()), e.reason()));
    } catch (FileNotFoundException | AccessDeniedException e) {
      String cause = Files.exists(path) ? "no permission to read it" : "no such file or folder";
      problems.add(Problem.fatal(place, cause));
    } catch (IOException e) {
      problems.add(Problem.fatal(place, "can't be read: " + e.getMessage()));
    }
  }

  private void readFile(Path path, boolean named) throws IOException {
    Rows rows;
    try (InputStream in = open(path)) {
      in.mark(HEAD_BYTES);
      String head = new String(in.readNBytes(HEAD_BYTES), ISO_8859_1).replace("\0", "");
      if (EXCHANGE.matcher(head).find()) {
        exchangeFiles.add(path);
        return;
      }
      in.reset();
      byte[] content = in.readNBytes(MAX_FILE_BYTES + 1);
      if (content.length > MAX_FILE_BYTES) {
        throw new BadInput("larger than %d MiB; split it".formatted(MAX_FILE_BYTES >> 20));
      }
      rows = new Rows(path.toString(), content);
    } catch (BadInput e) {
      if (named || matches(DATA_NAME, path)) {
        throw e;
      }
      passOver(path, e.reason());
      return;
    }
    Optional<TableKind> kind = rows.kind();
    if (kind.isPresent()) {
      assembly.add(kind.get(), rows);
      problems.addAll(rows.problems());
    } else if (!rows.isEmptyList()) {
      String cause =
          Files.size(path) == 0
              ? "the file is empty"
              : "no header names the columns of runs, capacity, requests or metrics,"
                  + " and these are not the AWS CLI's scaling activities";
      if (named) {
        throw new BadInput(cause);
      }
      passOver(path, cause);
    }
  }

  /** A folder may hold anything, but a data file that is left out should be missed aloud. */
  private void passOver(Path path, String cause) {
    if (matches(DATA_NAME, path) || matches(WORKBOOK_NAME, path)) {
      problems.add(Problem.warning(Place.of(path.toString()), "left out: " + cause));
    }
  }

  /** Unlike {@link Files#newInputStream}'s, this stream can be buffered when it is a pipe. */
  private static InputStream open(Path path) throws IOException {
    return Gzip.unzipped(new FileInputStream(path.toFile()));
  }

  private static boolean matches(Pattern name, Path path) {
    return name.matcher(String.valueOf(path.getFileName())).matches();
  }
}
