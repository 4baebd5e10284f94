package io.fleetwatch.app.web.views;

import static java.util.stream.Collectors.groupingBy;

import io.fleetwatch.app.config.ViewsConfig;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Samples of one kind for every fleet. They are kept a quarter of an hour to an item, since a
 * view's indexes weigh several times as much as a sample.
 */
final class Track<S extends Track.Sample<S>> {
  private static final long STRETCH_MILLIS = Duration.ofMinutes(15).toMillis();
  private static final long REACH_MILLIS = Duration.ofHours(1).toMillis();

  interface Sample<S> {
    long millis();

    /** What stands when another sample for the same time arrives. */
    S revisedBy(S other);
  }

  private record Stretch<S>(String fleet, long start, List<S> samples) {
    View.Traits traits() {
      return new View.Traits(new Span(start, start + STRETCH_MILLIS), fleet, samples.size(), true);
    }
  }

  private final View<Stretch<S>> stretches;

  Track(ViewsConfig config, Clock clock) {
    stretches = new View<>(Stretch::traits, config.retention(), config.maxPoints(), clock);
  }

  void add(String fleet, List<S> samples, Instant received) {
    samples.stream()
        .collect(groupingBy(s -> Math.floorDiv(s.millis(), STRETCH_MILLIS) * STRETCH_MILLIS))
        .forEach(
            (start, fresh) -> {
              String key = fleet + "|" + start;
              Map<Long, S> merged = new TreeMap<>();
              stretches
                  .get(key)
                  .ifPresent(s -> s.samples().forEach(o -> merged.put(o.millis(), o)));
              fresh.forEach(sample -> merged.merge(sample.millis(), sample, S::revisedBy));
              stretches.put(
                  key, new Stretch<>(fleet, start, List.copyOf(merged.values())), received);
            });
  }

  /** Oldest first, from a little before the range, since an earlier sample may reach into it. */
  List<S> around(String fleet, Span range) {
    long start = range.start() == Span.ALL.start() ? range.start() : range.start() - REACH_MILLIS;
    return stretches
        .values(new Span(start, range.end()), fleet)
        .sorted(Comparator.comparingLong(Stretch::start))
        .flatMap(stretch -> stretch.samples().stream())
        .toList();
  }

  View<?> view() {
    return stretches;
  }
}
