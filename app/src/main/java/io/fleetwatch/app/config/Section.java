package io.fleetwatch.app.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * One mapping of the configuration, or of a policy. Asking for a key makes it known, and a key that
 * nobody asked for is reported as unknown. A wrong value is noted rather than thrown, and a
 * stand-in is returned, so that one run reports every problem.
 */
public final class Section {
  private final String path;
  private final JsonNode node;
  private final List<String> problems;
  private final Set<String> known = new TreeSet<>();
  private final Map<String, List<Section>> children = new LinkedHashMap<>();

  public Section(String path, JsonNode node, List<String> problems) {
    this.path = path;
    this.problems = problems;
    boolean absent = node.isMissingNode() || node.isNull();
    if (!absent && !node.isObject()) {
      problems.add((path.isEmpty() ? "The file" : path) + ": must be a mapping of keys to values");
    }
    this.node = node.isObject() ? node : MissingNode.getInstance();
  }

  /** Whether the file has this mapping at all. */
  public boolean isPresent() {
    return node.isObject();
  }

  public boolean has(String key) {
    return json(key).isPresent();
  }

  /** A value of any shape, whose inner keys are not checked. */
  public Optional<JsonNode> json(String key) {
    known.add(key);
    return Optional.ofNullable(node.get(key)).filter(value -> !value.isNull());
  }

  /** A nested mapping, empty if absent. Several readers may share one. */
  public Section section(String key) {
    known.add(key);
    return children
        .computeIfAbsent(key, k -> List.of(new Section(pathOf(k), node.path(k), problems)))
        .get(0);
  }

  /** A list of mappings. */
  public List<Section> sections(String key) {
    return children.computeIfAbsent(
        key,
        k -> {
          List<Section> items = new ArrayList<>();
          JsonNode list = json(k).orElse(MissingNode.getInstance());
          if (list.isArray()) {
            list.forEach(
                item ->
                    items.add(new Section(pathOf(k) + "[" + items.size() + "]", item, problems)));
          } else if (!list.isMissingNode()) {
            problem(k, "must be a list, with `- ` before each entry");
          }
          return items;
        });
  }

  /** A scalar. The parser throws IllegalArgumentException with a message such as "must be ...". */
  public <T> Optional<T> optional(String key, Function<String, T> parse) {
    return json(key).flatMap(value -> scalar(key, value, parse));
  }

  public <T> Optional<T> required(String key, Function<String, T> parse) {
    if (!has(key)) {
      problem(key, "is required");
    }
    return optional(key, parse);
  }

  /** A list of scalars, or a single one. */
  <T> List<T> list(String key, Function<String, T> parse) {
    List<T> items = new ArrayList<>();
    json(key)
        .map(value -> value.isArray() ? value : List.of(value))
        .ifPresent(
            values -> values.forEach(item -> scalar(key, item, parse).ifPresent(items::add)));
    return List.copyOf(items);
  }

  /** A mapping of free names to scalars. A list becomes one comma-separated value. */
  Map<String, String> properties(String key) {
    Section section = section(key);
    Map<String, String> properties = new LinkedHashMap<>();
    section
        .node
        .fieldNames()
        .forEachRemaining(
            name -> properties.put(name, String.join(",", section.list(name, text -> text))));
    return properties;
  }

  public Optional<String> string(String key) {
    return optional(key, Section::text);
  }

  Optional<Secret> secret(String key) {
    return string(key).map(Secret::new);
  }

  public boolean flag(String key, boolean otherwise) {
    return optional(key, Section::flag).orElse(otherwise);
  }

  public Optional<Integer> integer(String key, int least, int most) {
    return optional(
        key,
        text -> {
          if (!text.matches("-?\\d{1,10}")
              || Long.parseLong(text) < least
              || Long.parseLong(text) > most) {
            throw new IllegalArgumentException(
                "must be a whole number from " + least + " to " + most);
          }
          return Integer.parseInt(text);
        });
  }

  public Optional<Double> number(String key, double least, double most) {
    return optional(
        key,
        text -> {
          double value =
              text.matches("[-+]?\\d*\\.?\\d+([eE][-+]?\\d+)?")
                  ? Double.parseDouble(text)
                  : Double.NaN;
          if (Double.isNaN(value) || value < least || value > most) {
            throw new IllegalArgumentException(
                "must be a number "
                    + (most >= Double.MAX_VALUE
                        ? "of at least " + least
                        : "from " + least + " to " + most));
          }
          return value;
        });
  }

  /** A duration above zero. */
  Optional<Duration> duration(String key) {
    return optional(
        key,
        text -> {
          Duration duration = Durations.parse(text);
          if (duration.isZero()) {
            throw new IllegalArgumentException("must be longer than zero");
          }
          return duration;
        });
  }

  /** One of an enum's constants, in lower case. */
  public <E extends Enum<E>> Optional<E> choice(String key, Class<E> type) {
    List<E> constants = Arrays.asList(type.getEnumConstants());
    List<String> words = constants.stream().map(c -> c.name().toLowerCase(Locale.ROOT)).toList();
    return optional(
        key,
        text -> {
          int index = words.indexOf(text.toLowerCase(Locale.ROOT));
          if (index < 0) {
            throw new IllegalArgumentException("must be one of " + String.join(", ", words));
          }
          return constants.get(index);
        });
  }

  public void problem(String key, String message) {
    problems.add(pathOf(key) + ": " + message);
  }

  public void reportUnknownKeys() {
    node.fieldNames()
        .forEachRemaining(
            key -> {
              if (!known.contains(key)) {
                unknown(key, known);
              }
            });
    children.values().forEach(sections -> sections.forEach(Section::reportUnknownKeys));
  }

  void unknown(String name, Set<String> names) {
    unknown(Quoting.key(name, node.path(name)), name, names);
  }

  /** For a name inside a value that was read with {@link #json}. */
  void unknown(String where, String name, Set<String> names) {
    problem(
        where,
        Spelling.nearest(name, names)
            .map(near -> "unknown key; did you mean " + near + "?")
            .orElse(
                names.size() > 20
                    ? "unknown key"
                    : "unknown key; known here: " + String.join(", ", names)));
  }

  static String text(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("must not be empty");
    }
    return text;
  }

  static URI url(String text) {
    try {
      URI url = URI.create(text.strip());
      if (url.getHost() != null && text.strip().matches("https?://.*")) {
        return url;
      }
    } catch (IllegalArgumentException expected) {
      // Its message would repeat the URL, which may be a secret.
    }
    throw new IllegalArgumentException("must be an http:// or https:// URL");
  }

  static Path readable(String text) {
    File file = new File(text);
    if (!file.canRead()) {
      throw new IllegalArgumentException("must exist and be readable");
    }
    return file.toPath();
  }

  private static boolean flag(String text) {
    if (!text.matches("(?i)true|false")) {
      throw new IllegalArgumentException("must be true or false");
    }
    return Boolean.parseBoolean(text);
  }

  private <T> Optional<T> scalar(String key, JsonNode value, Function<String, T> parse) {
    if (!value.isValueNode()) {
      problem(key, "must be a single value, not a " + (value.isArray() ? "list" : "mapping"));
      return Optional.empty();
    }
    try {
      return Optional.of(parse.apply(value.asText()));
    } catch (IllegalArgumentException e) {
      problem(key, e.getMessage() + Quoting.got(key, value));
      return Optional.empty();
    }
  }

  private String pathOf(String key) {
    return path.isEmpty() ? key : path + "." + key;
  }
}
