package io.fleetwatch.app.report;

import io.fleetwatch.app.text.Markup;
import io.fleetwatch.streams.elasticity.CapacityStep;
import io.fleetwatch.streams.lag.Incident;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.LagWindows;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Needed, desired and in-service counts over time, as SVG. It keeps one column for each two pixels,
 * however long the time is.
 */
public final class CapacityChart {
  private static final int COLUMNS = 450;
  private static final int LEFT = 44;
  private static final int WIDTH = 2 * COLUMNS;
  private static final int TOP = 10;
  private static final int BOTTOM = 170;
  private static final int SHORT_LANE = 178;
  private static final int ALERT_LANE = 194;
  private static final int LANE_HEIGHT = 10;
  private static final int LABELS = 222;
  private static final int MOST_TICKS = 8;
  private static final int[] TICK_MINUTES = {1, 2, 5, 15, 30, 60, 180, 360, 720};
  private static final int DAY_MINUTES = 1440;

  /** A count's mean over the part of each column for which it is known. */
  private static final class Means {
    private final double[] sums = new double[COLUMNS];
    private final double[] weights = new double[COLUMNS];

    void add(int column, @Nullable Integer count, double weight) {
      if (count != null) {
        sums[column] += count * weight;
        weights[column] += weight;
      }
    }

    /** Not a number where it is unknown. */
    double at(int column) {
      return sums[column] / weights[column];
    }
  }

  private final Instant from;
  private final Instant to;
  private final Means needed = new Means();
  private final Means desired = new Means();
  private final Means current = new Means();
  private final Means lacking = new Means();
  private final Means unjudged = new Means();

  private CapacityChart(Instant from, Instant to) {
    this.from = from;
    this.to = to;
  }

  public static CapacityChart of(List<CapacityStep> steps, Instant from, Instant to) {
    CapacityChart chart = new CapacityChart(from, to);
    steps.forEach(chart::add);
    return chart;
  }

  private void add(CapacityStep step) {
    double start = place(step.from());
    double end = place(step.to());
    Integer supplied = step.supplied();
    boolean isShort = supplied != null && step.needed() != null && supplied < step.needed();
    for (int column = (int) start; column < end; column++) {
      double weight = Math.min(end, column + 1) - Math.max(start, column);
      needed.add(column, step.needed(), weight);
      desired.add(column, step.desired(), weight);
      current.add(column, step.current(), weight);
      lacking.add(column, isShort ? 1 : 0, weight);
      unjudged.add(column, step.judged() ? 0 : 1, weight);
    }
  }

  /** Null incidents leave out the lane of alerts. */
  public void draw(Markup page, String name, @Nullable List<Incident> incidents) {
    if (!from.isBefore(to)) {
      return;
    }
    double top = top();
    page.add(
        "<div class=\"wide\"><svg viewBox=\"0 0 960 230\" role=\"img\" aria-label=\"Replicas of {} over time\">\n",
        name);
    shade(page, "unjudged", unjudged, TOP, BOTTOM - TOP);
    axes(page, top);
    page.add("<path class=\"supplied\" d=\"{}\"/>\n", path(current, top, true));
    page.add("<path class=\"asked\" d=\"{}\"/>\n", path(desired, top, false));
    page.add("<path class=\"needed\" d=\"{}\"/>\n", path(needed, top, false));
    shade(page, "lacking", lacking, SHORT_LANE, LANE_HEIGHT);
    Markup alertKeys = new Markup();
    if (incidents != null) {
      label(page, LEFT - 6, ALERT_LANE + LANE_HEIGHT - 1, "end", "alerts");
      incidents.stream()
          .sorted(Comparator.comparing(Incident::paged))
          .forEach(incident -> mark(page, incident));
      alertKeys.add(
          "<span><i class=\"paged\"></i>page</span> <span><i class=\"warned\"></i>warning</span>\n");
    }
    page.add(
        """
        </svg></div>
        <p class="legend"><span><i class="supplied"></i>in service</span> <span><i class="asked"></i>desired</span>
        <span><i class="needed"></i>needed</span> <span><i class="unjudged"></i>not judged</span>
        """);
    page.add(alertKeys)
        .add(
            "<span>Each point is the mean of {}.</span></p>\n",
            Amounts.duration(Math.max(1, Instants.seconds(from, to) / COLUMNS)));
  }

  /** An even count, so that the middle line is at a whole one. */
  private double top() {
    double highest =
        Stream.of(needed, desired, current)
            .flatMapToDouble(means -> IntStream.range(0, COLUMNS).mapToDouble(means::at))
            .filter(Double::isFinite)
            .reduce(1, Math::max);
    return 2 * Math.ceil(highest / 2 - 1e-6);
  }

  private void axes(Markup page, double top) {
    for (double count : new double[] {0, top / 2, top}) {
      page.add("<path class=\"grid\" d=\"M{} {}h{}\"/>", LEFT, y(count, top), WIDTH);
      label(page, LEFT - 6, y(count, top) + 4, "end", Amounts.number(count, 0));
    }
    label(page, LEFT - 6, SHORT_LANE + LANE_HEIGHT - 1, "end", "short");
    long least = Duration.between(from, to).toMinutes() / MOST_TICKS;
    Duration tick =
        Duration.ofMinutes(
            Arrays.stream(TICK_MINUTES)
                .asLongStream()
                .filter(minutes -> minutes >= least)
                .findFirst()
                .orElse((least / DAY_MINUTES + 1) * DAY_MINUTES));
    for (Instant time = LagWindows.start(from.minusMillis(1), tick).plus(tick);
        time.isBefore(to);
        time = time.plus(tick)) {
      ZonedDateTime utc = time.atZone(ZoneOffset.UTC);
      String pattern = utc.toLocalTime().equals(LocalTime.MIDNIGHT) ? "d MMM" : "HH:mm";
      double x = x(place(time));
      page.add("<path class=\"grid\" d=\"M{} {}V{}\"/>", x, TOP, ALERT_LANE + LANE_HEIGHT);
      label(page, x, LABELS, "middle", DateTimeFormatter.ofPattern(pattern, Locale.US).format(utc));
    }
  }

  private static void label(Markup page, double x, double y, String anchor, String text) {
    page.add("<text class=\"{}\" x=\"{}\" y=\"{}\">{}</text>\n", anchor, x, y, text);
  }

  /** Steps, broken where the count is unknown. An area is one bar for each column. */
  private static String path(Means means, double top, boolean area) {
    StringBuilder path = new StringBuilder();
    boolean drawing = false;
    for (int column = 0; column < COLUMNS; column++) {
      double y = Math.round(y(means.at(column), top) * 10) / 10.0;
      boolean known = Double.isFinite(means.at(column));
      if (known && !drawing) {
        path.append('M').append(x(column)).append(' ').append(area ? BOTTOM : y);
      }
      if (known) {
        path.append('V').append(y).append("h2");
      }
      drawing = known && column + 1 < COLUMNS && Double.isFinite(means.at(column + 1));
      if (known && !drawing && area) {
        path.append('V').append(BOTTOM).append('z');
      }
    }
    return path.toString();
  }

  /** The stronger for more of the column's time, but never too faint to see. */
  private static void shade(Markup page, String style, Means share, int top, int height) {
    int column = 0;
    while (column < COLUMNS) {
      int first = column;
      int tenths = tenths(share.at(first));
      while (column < COLUMNS && tenths(share.at(column)) == tenths) {
        column++;
      }
      if (tenths > 0) {
        page.add(
            "<rect class=\"{}\" x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill-opacity=\"{}\"/>\n",
            style,
            x(first),
            top,
            2 * (column - first),
            height,
            tenths / 10.0);
      }
    }
  }

  private static int tenths(double share) {
    return share > 0 ? (int) Math.max(2, Math.round(share * 10)) : 0;
  }

  private void mark(Markup page, Incident incident) {
    double start = x(place(incident.startedAt()));
    double end = x(place(Objects.requireNonNullElse(incident.endedAt(), to)));
    page.add(
        "<rect class=\"{}\" x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\"><title>{} {}</title></rect>\n",
        incident.paged() ? "paged" : "warned",
        start,
        ALERT_LANE,
        Math.max(3, end - start),
        LANE_HEIGHT,
        Amounts.time(incident.startedAt()),
        incident.worst().getSummary());
  }

  /** In columns. */
  private double place(Instant time) {
    return COLUMNS
        * Math.max(0, Math.min(1, Instants.seconds(from, time) / Instants.seconds(from, to)));
  }

  private static double x(double column) {
    return LEFT + 2 * column;
  }

  private static double y(double count, double top) {
    return BOTTOM - (BOTTOM - TOP) * count / top;
  }
}
