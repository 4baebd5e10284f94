package io.fleetwatch.app.web.views;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A step function of time, with gaps where nothing is known. */
final class StepSeries {
  private static final int STEPS = 300;

  /** Thinning keeps at most this many points of each step. */
  private static final int POINTS_PER_STEP = 4;

  /** Holds until the next point. A null value starts a gap. */
  record Point(long millis, @Nullable Double value) {}

  private final List<Point> points = new ArrayList<>();

  /** Adds a value that holds for a span, after those that start earlier. */
  void add(Span span, @Nullable Double value) {
    if (value == null || !Double.isFinite(value)) {
      return;
    }
    if (!points.isEmpty() && last().millis() >= span.start()) {
      points.remove(points.size() - 1);
    }
    if (points.isEmpty() || !value.equals(last().value())) {
      points.add(new Point(span.start(), value));
    }
    points.add(new Point(span.end(), null));
  }

  Optional<Span> extent() {
    return points.isEmpty()
        ? Optional.empty()
        : Optional.of(new Span(points.get(0).millis(), last().millis()));
  }

  boolean isThinned() {
    return points.size() > POINTS_PER_STEP * STEPS;
  }

  /** If there are too many to draw, each step keeps its first, lowest, highest and last. */
  List<Point> points() {
    if (!isThinned()) {
      return points;
    }
    long start = points.get(0).millis();
    long step = 1 + (last().millis() - start) / STEPS;
    Map<Long, List<Point>> steps = new TreeMap<>();
    for (Point point : points) {
      steps.computeIfAbsent((point.millis() - start) / step, s -> new ArrayList<>()).add(point);
    }
    return steps.values().stream().flatMap(StepSeries::extremes).toList();
  }

  ArrayNode json() {
    ArrayNode json = JsonNodeFactory.instance.arrayNode();
    points().forEach(p -> json.addObject().put("time", iso(p.millis())).put("value", p.value()));
    return json;
  }

  static void putRange(ObjectNode json, Optional<Span> shown) {
    json.put("since", shown.map(span -> iso(span.start())).orElse(null));
    json.put("until", shown.map(span -> iso(span.end())).orElse(null));
  }

  private static Stream<Point> extremes(List<Point> step) {
    List<Point> byValue =
        step.stream()
            .filter(point -> point.value() != null)
            .sorted(Comparator.comparing(Point::value))
            .toList();
    return Stream.of(step, byValue)
        .filter(list -> !list.isEmpty())
        .flatMap(list -> Stream.of(list.get(0), list.get(list.size() - 1)))
        .distinct()
        .sorted(Comparator.comparingLong(Point::millis));
  }

  private Point last() {
    return points.get(points.size() - 1);
  }

  private static String iso(long millis) {
    return Instant.ofEpochMilli(millis).toString();
  }
}
