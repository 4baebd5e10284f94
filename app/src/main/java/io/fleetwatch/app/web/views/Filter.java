package io.fleetwatch.app.web.views;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.Records;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.apache.avro.generic.GenericEnumSymbol;
import org.jspecify.annotations.Nullable;

/**
 * A parameter that keeps the items whose field has one of the given values.
 *
 * @param alias another value by which an item is found
 * @param parser turns one value of the parameter into the spellings that it stands for
 * @param schema the JSON Schema of one value
 */
record Filter<T>(
    String name,
    Function<T, String> field,
    @Nullable Text<T> alias,
    Function<String, List<String>> parser,
    ObjectNode schema) {
  Filter(
      String name,
      Function<T, String> field,
      Function<String, List<String>> parser,
      ObjectNode schema) {
    this(name, field, null, parser, schema);
  }

  /** Reads a field that may be unknown. */
  interface Text<T> {
    @Nullable String of(T item);
  }

  /** An empty value finds the items in which the field is unknown. */
  static <T> Filter<T> text(String name, Text<T> field) {
    return new Filter<>(
        name, item -> Objects.toString(field.of(item), ""), List::of, type("string"));
  }

  static <T> Filter<T> number(String name, ToIntFunction<T> field) {
    return new Filter<>(
        name,
        item -> Integer.toString(field.applyAsInt(item)),
        text -> List.of(Integer.toString(Query.whole(text, 0, Integer.MAX_VALUE))),
        type("integer").put("minimum", 0));
  }

  static <T> Filter<T> flag(String name, Predicate<T> field) {
    return new Filter<>(
        name,
        item -> Boolean.toString(field.test(item)),
        oneOf(List.of("true", "false")),
        type("boolean"));
  }

  static <T, E extends GenericEnumSymbol<E>> Filter<T> word(
      String name, E[] symbols, Function<T, E> field) {
    List<String> words = Arrays.stream(symbols).map(Records::word).toList();
    ObjectNode schema = type("string");
    words.forEach(schema.putArray("enum")::add);
    return new Filter<>(name, field.andThen(Records::word), oneOf(words), schema);
  }

  Filter<T> orAs(Text<T> other) {
    return new Filter<>(name, field, other, parser, schema);
  }

  List<String> wanted(Query query) {
    return query.all(name, parser).stream().flatMap(List::stream).toList();
  }

  Predicate<T> test(Query query) {
    Set<String> wanted = Set.copyOf(wanted(query));
    return wanted.isEmpty()
        ? item -> true
        : item ->
            wanted.contains(field.apply(item))
                || (alias != null && wanted.contains(Objects.toString(alias.of(item), "")));
  }

  private static Function<String, List<String>> oneOf(List<String> words) {
    return text -> {
      List<String> given = List.of(text.split(",", -1));
      if (!words.containsAll(given)) {
        throw new IllegalArgumentException("must be one of " + String.join(", ", words));
      }
      return given;
    };
  }

  private static ObjectNode type(String type) {
    return JsonNodeFactory.instance.objectNode().put("type", type);
  }
}
