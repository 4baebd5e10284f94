package io.fleetwatch.app.web.views;

import io.fleetwatch.app.config.Durations;
import io.fleetwatch.app.config.Spelling;
import io.fleetwatch.app.web.ApiError;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A request's parameters. One that the route doesn't know is refused, since a misspelt filter would
 * otherwise return a plausible list of the wrong things.
 */
final class Query {
  static final int DEFAULT_LIMIT = 100;
  static final int MAX_LIMIT = 1000;

  private final Map<String, List<String>> values = new LinkedHashMap<>();
  private final Instant now;

  Query(Iterable<Map.Entry<String, String>> given, List<String> known, Instant now) {
    this.now = now;
    for (Map.Entry<String, String> parameter : given) {
      String name = parameter.getKey();
      if (!known.contains(name)) {
        throw new ApiError(
            400,
            "`%s` is not a parameter of this route.%s It takes %s."
                .formatted(
                    name,
                    Spelling.nearest(name, known).map(n -> " Did you mean `" + n + "`?").orElse(""),
                    String.join(", ", known)));
      }
      values.computeIfAbsent(name, n -> new ArrayList<>()).add(parameter.getValue());
    }
  }

  Instant now() {
    return now;
  }

  /** The parser says what is wrong with an {@link IllegalArgumentException}: "must be ...". */
  <T> List<T> all(String name, Function<String, T> parser) {
    List<T> parsed = new ArrayList<>();
    for (String text : values.getOrDefault(name, List.of())) {
      try {
        parsed.add(parser.apply(text));
      } catch (IllegalArgumentException e) {
        throw new ApiError(400, "`%s` is `%s`, but %s.".formatted(name, text, e.getMessage()));
      }
    }
    return parsed;
  }

  <T> Optional<T> one(String name, Function<String, T> parser) {
    List<T> all = all(name, parser);
    if (all.size() > 1) {
      throw new ApiError(400, "`%s` is given %d times; give it once.".formatted(name, all.size()));
    }
    return all.stream().findFirst();
  }

  String required(String name) {
    return one(name, text -> text)
        .orElseThrow(() -> new ApiError(400, "`%s` is required.".formatted(name)));
  }

  int limit() {
    return one("limit", text -> whole(text, 1, MAX_LIMIT)).orElse(DEFAULT_LIMIT);
  }

  Span range() {
    Span range =
        new Span(
            one("since", this::time).orElse(Span.ALL.start()),
            one("until", this::time).orElse(Span.ALL.end()));
    if (range.start() >= range.end()) {
      throw new ApiError(400, "`since` must be before `until`, or nothing could match.");
    }
    return range;
  }

  static int whole(String text, int least, int most) {
    if (!text.matches("\\d{1,10}") || Long.parseLong(text) < least || Long.parseLong(text) > most) {
      throw new IllegalArgumentException("must be a whole number from " + least + " to " + most);
    }
    return Integer.parseInt(text);
  }

  private long time(String text) {
    try {
      if (text.matches("\\d{4}-\\d\\d-\\d\\d")) {
        return LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
      }
      if (text.matches("\\d{4}-.*")) {
        // An offset's plus sign arrives as a space unless the caller escaped it.
        return OffsetDateTime.parse(text.replace(' ', '+')).toInstant().toEpochMilli();
      }
      return now.minus(Durations.parse(text)).toEpochMilli();
    } catch (DateTimeParseException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "must be a time with a zone, such as 2026-03-01T12:00:00Z, a date in UTC, or how long ago, such as 15m",
          e);
    }
  }
}
