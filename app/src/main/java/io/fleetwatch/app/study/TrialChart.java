package io.fleetwatch.app.study;

import io.fleetwatch.app.text.Markup;
import io.fleetwatch.producers.recordings.Poll;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.streams.lag.rules.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Draws one trial as SVG: lanes for its lags, counts, breach and metrics over one time axis. */
final class TrialChart {
  private static final double LEFT = 120;
  private static final double RIGHT = 930;
  private static final double LAG_LANE = 20;
  private static final double COUNT_LANE = 100;
  private static final double SMALL_LANE = 36;
  private static final double GAP = 16;
  private static final double TOP = 22;
  private static final double AXIS = 24;

  private final Trial trial;
  private final Recording recording;
  private final Policy policy;
  private final Instant origin;
  private final List<CapacityPoll> polls;
  private final Markup svg = new Markup();
  private double y = TOP;

  TrialChart(Trial trial, Recording recording) {
    this.trial = trial;
    this.recording = recording;
    Run run =
        recording.runs().stream()
            .filter(each -> each.getRunId().equals(trial.getRunId()))
            .findFirst()
            .orElseThrow();
    this.policy = new Policy(recording.policyAt(trial.getStart()), run);
    this.origin = Objects.requireNonNullElse(trial.getOnset(), trial.getStart());
    this.polls = during(recording.polls(), Poll::time).stream().map(Poll::counts).toList();
  }

  int highestCount() {
    return Stream.concat(
            polls.stream().flatMap(poll -> Stream.of(poll.getDesired(), poll.getCurrent())),
            during(recording.activities(), Activity::getTime).stream().map(Activity::getDesired))
        .filter(Objects::nonNull)
        .reduce(1, Math::max);
  }

  /**
   * All of a study's timelines take the same {@code tallest} count, so that they compare by eye.
   */
  void draw(Markup page, int tallest) {
    lag("decision", trial.getDecisionLagSeconds(), StudyText.decisionLag(trial));
    lag(
        "availability",
        trial.getAvailabilityLagSeconds(),
        StudyText.seconds(trial.getAvailabilityLagSeconds()));
    counts(tallest);
    breach();
    metric(Signal.LOAD, "");
    metric(Signal.LATENCY, " s");
    axis();
    page.add(
        "<div class=\"wide\"><svg viewBox=\"0 0 960 {}\" role=\"img\" aria-label=\"Timeline of run {}\">\n",
        y + AXIS,
        trial.getRunId());
    if (trial.getOnset() != null) {
      double limit = x(trial.getLimitSeconds());
      page.add(
          "<rect class=\"allowed\" x=\"{}\" y=\"16\" width=\"{}\" height=\"{}\"/>",
          x(0),
          limit - x(0),
          y - 16);
      page.add(
          "<path class=\"onset\" d=\"M{} 4V{}\"/><text class=\"end\" x=\"{}\" y=\"12\">load rises</text>",
          x(0),
          y,
          x(0) - 5);
      page.add(
          "<text x=\"{}\" y=\"12\">limit {}</text>\n",
          x(0) + 5,
          StudyText.seconds(trial.getLimitSeconds()));
    }
    page.add(svg).add("</svg></div>\n");
    page.add(
        """
        <p class="legend"><i class="desired"></i>desired <i class="current"></i>in service \
        <b class="policy">●</b> the policy asked <b class="failed">●</b> it asked and failed \
        <b class="other">○</b> someone else asked</p>
        """);
  }

  private void lag(String name, @Nullable Double seconds, String label) {
    svg.add("<text x=\"0\" y=\"{}\">{} lag</text>", y + 11, name);
    if (seconds == null) {
      svg.add("<text class=\"strong\" x=\"{}\" y=\"{}\">none</text>\n", x(0) + 5, y + 11);
    } else {
      boolean roomAfter = x(seconds) < RIGHT - 70;
      svg.add(
          "<rect class=\"{}\" x=\"{}\" y=\"{}\" width=\"{}\" height=\"12\"/>",
          name,
          x(0),
          y + 1,
          Math.max(2, x(seconds) - x(0)));
      svg.add(
          "<text class=\"strong {}\" x=\"{}\" y=\"{}\">{}</text>\n",
          roomAfter ? "" : "end",
          roomAfter ? x(seconds) + 6 : x(0) - 6,
          y + 11,
          label);
    }
    y += LAG_LANE;
  }

  private void counts(int tallest) {
    lane("instances", COUNT_LANE, Integer.toString(tallest));
    steps("current", CapacityPoll::getCurrent, tallest);
    steps("desired", CapacityPoll::getDesired, tallest);
    for (Activity activity : during(recording.activities(), Activity::getTime)) {
      Integer desired = activity.getDesired();
      if (desired != null) {
        boolean failed =
            List.of(ActivityStatus.FAILED, ActivityStatus.UNFULFILLED)
                .contains(activity.getStatus());
        svg.add(
            "<circle class=\"{}\" cx=\"{}\" cy=\"{}\" r=\"4\"><title>{}: asked for {}, {}. {}</title></circle>\n",
            !policy.isBehind(activity) ? "other" : failed ? "failed" : "policy",
            x(activity.getTime()),
            y - COUNT_LANE * desired / tallest,
            activity.getTime(),
            desired,
            Records.word(activity.getStatus()),
            activity.getCause());
      }
    }
  }

  /** The line stops at the last poll, since nothing is known beyond it. */
  private void steps(String name, Function<CapacityPoll, @Nullable Integer> count, int tallest) {
    Markup path = new Markup();
    Integer level = null;
    double last = LEFT;
    for (CapacityPoll poll : polls) {
      Integer next = count.apply(poll);
      if (next != null) {
        last = x(poll.getTime());
        if (!next.equals(level)) {
          path.add(level == null ? "M{} {}" : "H{}V{}", last, y - COUNT_LANE * next / tallest);
          level = next;
        }
      }
    }
    if (level != null) {
      svg.add("<path class=\"{}\" d=\"{}H{}\"/>\n", name, path, last);
    }
  }

  private void breach() {
    List<RequestTally> tallies = during(recording.tallies(), RequestTally::getTime);
    if (tallies.isEmpty()) {
      return;
    }
    lane("breach", SMALL_LANE, "100%");
    for (int i = 0; i < tallies.size(); i++) {
      RequestTally tally = tallies.get(i);
      Instant end = i + 1 < tallies.size() ? tallies.get(i + 1).getTime() : trial.getEnd();
      if (tally.getBreached() > 0) {
        bar(
            "breach",
            tally.getTime(),
            end,
            (double) tally.getBreached() / tally.getTotal(),
            tally.getBreached() + " of " + tally.getTotal() + " requests");
      }
    }
  }

  private void metric(Signal signal, String unit) {
    List<MetricPoint> points =
        during(recording.points(), MetricPoint::getTime).stream()
            .filter(p -> p.getSignal() == signal)
            .toList();
    double most = points.stream().mapToDouble(MetricPoint::getValue).max().orElse(0);
    if (most > 0) {
      lane(Records.word(signal), SMALL_LANE, StudyText.number(most, most < 10 ? 2 : 0) + unit);
      for (MetricPoint point : points) {
        bar(
            "metric",
            point.getTime(),
            point.getTime().plusSeconds(point.getPeriodSeconds()),
            Math.max(0, point.getValue()) / most,
            StudyText.number(point.getValue(), 3) + unit);
      }
    }
  }

  /** Moves down to the lane's baseline. */
  private void lane(String name, double height, String top) {
    y += GAP + height;
    svg.add("<text x=\"0\" y=\"{}\">{}</text>", y - height / 2 + 4, name);
    svg.add(
        "<path class=\"grid\" d=\"M{} {}H{}M{} {}H{}\"/>", LEFT, y, RIGHT, LEFT, y - height, RIGHT);
    svg.add("<text class=\"end\" x=\"{}\" y=\"{}\">{}</text>", LEFT - 6, y - height + 4, top);
    svg.add("<text class=\"end\" x=\"{}\" y=\"{}\">0</text>\n", LEFT - 6, y + 2);
  }

  private void bar(String kind, Instant from, Instant to, double share, String title) {
    double height = Math.max(1, share * SMALL_LANE);
    svg.add(
        "<rect class=\"{}\" x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\"><title>{}</title></rect>\n",
        kind,
        x(from),
        y - height,
        Math.max(0.5, x(to) - x(from) - 0.5),
        height,
        title);
  }

  private void axis() {
    double from = since(trial.getStart());
    double to = since(trial.getEnd());
    long step =
        Stream.of(1L, 5L, 10L, 30L, 60L, 120L, 300L, 600L, 1800L, 3600L)
            .filter(seconds -> (to - from) / seconds <= 12)
            .findFirst()
            .orElse(3600 * (long) Math.ceil((to - from) / 12 / 3600));
    for (long tick = (long) Math.ceil(from / step) * step; tick <= to; tick += step) {
      String label =
          step < 60 ? tick + " s" : step < 3600 ? tick / 60 + " min" : tick / 3600 + " h";
      svg.add(
          "<path class=\"grid\" d=\"M{} {}v5\"/><text class=\"middle\" x=\"{}\" y=\"{}\">{}</text>\n",
          x((double) tick),
          y,
          x((double) tick),
          y + 18,
          label);
    }
  }

  private <T> List<T> during(List<T> facts, Function<T, Instant> time) {
    return Slices.between(facts, time, trial.getStart(), trial.getEnd());
  }

  private double since(Instant time) {
    return Duration.between(origin, time).toMillis() / 1000.0;
  }

  private double x(Instant time) {
    return x(since(time));
  }

  private double x(double secondsSinceOnset) {
    double from = since(trial.getStart());
    double share = (secondsSinceOnset - from) / (since(trial.getEnd()) - from);
    return LEFT + (RIGHT - LEFT) * Math.max(0, Math.min(1, share));
  }
}
