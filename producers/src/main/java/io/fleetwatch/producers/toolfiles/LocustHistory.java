package io.fleetwatch.producers.toolfiles;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Locust's {@code stats_history}: running totals and percentiles, counted as requests end. */
final class LocustHistory implements LoadResults {
  private static final List<String> PERCENTILES =
      List.of("50%", "66%", "75%", "80%", "90%", "95%", "98%", "99%", "99.9%", "99.99%", "100%");
  private static final String MEAN = "Total Average Response Time";
  static final List<String> FURTHER_COLUMNS =
      Stream.concat(Stream.of("Type", MEAN), PERCENTILES.stream()).toList();

  /** Rows are a second apart by default. A longer interval is spread over this many at most. */
  private static final long MOST_STEPS = 600;

  /** A response time that this share of requests did not exceed. */
  private record Percentile(double share, double millis) {}

  private record Totals(
      Instant time, long requests, long failures, double millis, List<Percentile> percentiles) {
    /** Read off the straight line between the percentiles on either side. */
    double shareOver(double sloMillis) {
      Percentile below = new Percentile(0, 0);
      for (Percentile above : percentiles) {
        if (above.millis() > sloMillis) {
          double along = (sloMillis - below.millis()) / (above.millis() - below.millis());
          return 1 - below.share() - along * (above.share() - below.share());
        }
        below = above;
      }
      return 0;
    }
  }

  private final List<Totals> rows = new ArrayList<>();

  /** With {@code --csv-full-history}, percentiles are of the last seconds, not the whole test. */
  private boolean fullHistory;

  static void read(ToolSource source, ToolOutput output) throws IOException {
    LocustHistory history = new LocustHistory();
    source.eachRow(
        row -> {
          if (row.text("Name").equalsIgnoreCase("Aggregated")) {
            output.hold(PERCENTILES.size());
            history.rows.add(totals(row));
          } else if (!row.text("Type").isEmpty()) {
            history.fullHistory = true;
          }
        });
    if (history.rows.isEmpty()) {
      throw new UnusableFileException(
          "Locust's history has no row named Aggregated; give the whole file");
    }
    history.rows.sort(Comparator.comparing(Totals::time).thenComparing(Totals::requests));
    long untimed = history.rows.get(0).requests();
    if (untimed > 0) {
      output.assume(
          "the %d requests before the first row have no time, and were left out"
              .formatted(untimed));
    }
    output.add(history);
  }

  private static Totals totals(CsvRow row) {
    List<Percentile> percentiles = new ArrayList<>();
    for (String column : PERCENTILES) {
      Double millis = row.numberIfAny(column);
      if (millis != null) {
        percentiles.add(new Percentile(Double.parseDouble(column.replace("%", "")) / 100, millis));
      }
    }
    long requests = row.count("Total Request Count");
    return new Totals(
        row.time("Timestamp"),
        requests,
        row.count("Total Failure Count"),
        requests * Objects.requireNonNullElse(row.numberIfAny(MEAN), 0.0),
        percentiles);
  }

  @Override
  public Optional<String> doubtAboutLatency() {
    return Optional.of(
        rows.stream().allMatch(row -> row.percentiles().isEmpty())
            ? "Locust's history has no percentiles, so only failed requests count as breaches"
            : "Locust keeps only percentiles, so the share of slow requests is estimated from them");
  }

  @Override
  public Stream<RequestCount> requests(@Nullable Double sloSeconds) {
    List<Stream<RequestCount>> intervals = new ArrayList<>();
    double slowSoFar = 0;
    double unrounded = 0;
    for (int i = 1; i < rows.size(); i++) {
      Totals before = rows.get(i - 1);
      Totals after = rows.get(i);
      if (after.requests() < before.requests()) {
        // The statistics were reset, as --reset-stats does once all users have started.
        before = new Totals(before.time(), 0, 0, 0, List.of());
        slowSoFar = 0;
      }
      long total = after.requests() - before.requests();
      if (total > 0) {
        double share = sloSeconds == null ? 0 : after.shareOver(1000 * sloSeconds);
        double slow =
            within(fullHistory ? share * total : share * after.requests() - slowSoFar, total);
        slowSoFar += slow;
        double failed = within((double) (after.failures() - before.failures()), total);
        // The file does not say whether failures were slow, so they are taken to be like the rest.
        unrounded += failed + slow * (1 - failed / total);
        long breached = Math.round(within(unrounded, total));
        unrounded -= (double) breached;
        intervals.add(spread(before, after, total, breached));
      }
    }
    return intervals.stream().flatMap(interval -> interval);
  }

  /** Spreads requests over the interval in which they ended, and back by their mean latency. */
  private Stream<RequestCount> spread(Totals before, Totals after, long total, long breached) {
    long length = Duration.between(before.time(), after.time()).toMillis();
    long latency = Math.max(0, Math.round((after.millis() - before.millis()) / total));
    long steps = Math.max(1, Math.min(Math.min(total, MOST_STEPS), length / 1000));
    Instant first = rows.get(0).time();
    return LongStream.range(0, steps)
        .mapToObj(
            step -> {
              long from = total * step / steps;
              long to = total * (step + 1) / steps;
              // Locust cuts its times to the second.
              Instant ended = before.time().plusMillis(500 + length * (2 * step + 1) / (2 * steps));
              return new RequestCount(
                  Collections.max(List.of(first, ended.minusMillis(latency))),
                  to - from,
                  breached * to / total - breached * from / total);
            });
  }

  private static double within(double count, long total) {
    return Math.max(0, Math.min((double) total, count));
  }
}
