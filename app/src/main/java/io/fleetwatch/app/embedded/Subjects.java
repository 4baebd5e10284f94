package io.fleetwatch.app.embedded;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** The embedded registry's contents. Every change is on disk before it is answered. */
final class Subjects {
  /** The name under which the registry-wide compatibility level is kept. */
  static final String GLOBAL = "";

  private static final ObjectMapper JSON = new ObjectMapper();

  /** An error as Confluent numbers it. The first three digits are the HTTP status. */
  static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;
    final int code;

    Refusal(int code, String message) {
      super(message);
      this.code = code;
    }
  }

  record Version(String subject, int version, int id, String guid, String schema) {}

  /**
   * The file's format. A schema's id is its place in the list, and a version its place in a
   * subject's, both from 1.
   */
  record Contents(
      List<String> schemas,
      Map<String, List<Integer>> subjects,
      Map<String, Compatibility> levels) {
    Contents copy() {
      return new Contents(new ArrayList<>(schemas), new TreeMap<>(subjects), new TreeMap<>(levels));
    }
  }

  private final Path file;
  private Contents contents;

  Subjects(Path file) {
    this.file = file;
    try {
      this.contents =
          Files.exists(file)
              ? JSON.readValue(file.toFile(), Contents.class)
              : new Contents(List.of(), Map.of(), Map.of());
    } catch (IOException e) {
      throw new UncheckedIOException("Can't read the embedded registry's " + file, e);
    }
  }

  synchronized List<String> names() {
    return List.copyOf(contents.subjects().keySet());
  }

  synchronized List<Version> versions(String subject) {
    List<Integer> ids = contents.subjects().get(subject);
    if (ids == null) {
      throw new Refusal(40401, "Subject '" + subject + "' not found.");
    }
    return IntStream.range(0, ids.size())
        .mapToObj(
            i ->
                new Version(
                    subject, i + 1, ids.get(i), guid(schema(ids.get(i))), schema(ids.get(i))))
        .toList();
  }

  Version version(String subject, String version) {
    List<Version> versions = versions(subject);
    if (version.equals("latest") || version.equals("-1")) {
      return versions.get(versions.size() - 1);
    }
    if (!version.matches("[1-9]\\d{0,8}")) {
      throw new Refusal(42202, "A version is a number from 1, or latest.");
    }
    if (Integer.parseInt(version) > versions.size()) {
      throw new Refusal(40402, "Version " + version + " not found.");
    }
    return versions.get(Integer.parseInt(version) - 1);
  }

  synchronized String schema(int id) {
    if (id < 1 || id > contents.schemas().size()) {
      throw noSuchSchema();
    }
    return contents.schemas().get(id - 1);
  }

  synchronized String schemaByGuid(String guid) {
    return contents.schemas().stream()
        .filter(text -> guid(text).equals(guid))
        .findFirst()
        .orElseThrow(Subjects::noSuchSchema);
  }

  Version find(String subject, String text) {
    String canonical = parse(text).toString();
    return versions(subject).stream()
        .filter(v -> v.schema().equals(canonical))
        .findFirst()
        .orElseThrow(Subjects::noSuchSchema);
  }

  synchronized Version register(String subject, String text) {
    String canonical = parse(text).toString();
    List<Integer> ids = new ArrayList<>(contents.subjects().getOrDefault(subject, List.of()));
    if (!ids.contains(contents.schemas().indexOf(canonical) + 1)) {
      List<String> faults = faults(subject, text, ids.stream().map(this::schema).toList());
      if (!faults.isEmpty()) {
        throw new Refusal(409, "The schema is incompatible with an earlier one: " + faults);
      }
      Contents next = contents.copy();
      if (!next.schemas().contains(canonical)) {
        next.schemas().add(canonical);
      }
      ids.add(next.schemas().indexOf(canonical) + 1);
      next.subjects().put(subject, ids);
      save(next);
    }
    return find(subject, text);
  }

  List<String> faults(String subject, String text, List<String> earlier) {
    return level(subject).faults(parse(text), earlier.stream().map(Subjects::parse).toList());
  }

  synchronized Compatibility level(String subject) {
    return contents
        .levels()
        .getOrDefault(
            subject, contents.levels().getOrDefault(GLOBAL, Compatibility.BACKWARD_TRANSITIVE));
  }

  synchronized void setLevel(String subject, Compatibility level) {
    Contents next = contents.copy();
    next.levels().put(subject, level);
    save(next);
  }

  private void save(Contents next) {
    DataFolder.write(file, JSON.valueToTree(next).toPrettyString());
    contents = next;
  }

  private static Schema parse(String text) {
    try {
      return new Schema.Parser().parse(text);
    } catch (AvroRuntimeException | NullPointerException e) {
      // Avro reports an unknown type name with the latter.
      throw new Refusal(42201, "Not a valid Avro schema: " + e.getMessage());
    }
  }

  private static String guid(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
  }

  private static Refusal noSuchSchema() {
    return new Refusal(40403, "Schema not found.");
  }
}
