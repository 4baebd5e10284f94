package io.fleetwatch.app.web.views;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.fleetwatch.app.config.ViewsConfig;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.app.web.views.View.Traits;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.merge.PollMerge;
import io.fleetwatch.schemas.merge.RunMerge;
import io.fleetwatch.schemas.merge.Versions;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.schemas.state.RunMarks;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/** What each fleet's sources reported, for drawing behind its episodes. */
final class FleetTimelines {
  static final List<String> PARAMETERS = List.of("fleet", "since", "until");

  /** Counts are not carried across a longer silence, unless the source always polls that rarely. */
  private static final long POLL_GAP_MILLIS = Duration.ofMinutes(5).toMillis();

  private static final long LONE_POLL_MILLIS = Duration.ofSeconds(10).toMillis();

  private static final int MOST_POLICIES = 10_000;

  private record Bucket(long millis, int periodSeconds, double value, long observedAt)
      implements Track.Sample<Bucket> {
    static Bucket of(MetricPoint point, Instant observedAt) {
      return new Bucket(
          point.getTime().toEpochMilli(),
          point.getPeriodSeconds(),
          point.getValue(),
          observedAt.toEpochMilli());
    }

    @Override
    public Bucket revisedBy(Bucket other) {
      return Versions.replaces(other.fact(), fact()) ? other : this;
    }

    private Fact fact() {
      Instant time = Instant.ofEpochMilli(millis);
      MetricPoint point = new MetricPoint(Signal.LOAD, time, periodSeconds, value);
      return new Fact(time, Instant.ofEpochMilli(observedAt), point);
    }
  }

  /** The policy is null if the report said nothing of it, and the earlier one stands. */
  private record Poll(
      long millis,
      @Nullable Integer desired,
      @Nullable Integer current,
      @Nullable FleetPolicy policy)
      implements Track.Sample<Poll> {
    static Poll of(CapacityPoll poll, @Nullable FleetPolicy policy) {
      return new Poll(poll.getTime().toEpochMilli(), poll.getDesired(), poll.getCurrent(), policy);
    }

    @Override
    public Poll revisedBy(Poll other) {
      return of(
          PollMerge.of(counts(), other.counts()),
          policy == null
              ? other.policy
              : PollMerge.of(policy, requireNonNullElse(other.policy, policy)));
    }

    private CapacityPoll counts() {
      return new CapacityPoll(Instant.ofEpochMilli(millis), desired, current);
    }
  }

  /** Every poll repeats its fleet's policy, which is kept once. */
  private final LoadingCache<FleetPolicy, FleetPolicy> policies =
      Caffeine.newBuilder()
          .maximumSize(MOST_POLICIES)
          .executor(Runnable::run)
          .build(policy -> policy);

  private record Observed<T>(String fleet, T value, Instant at) {}

  private final Track<Bucket> load;
  private final Track<Bucket> latency;
  private final Track<Bucket> demand;
  private final Track<Poll> polls;
  private final Function<String, Optional<FleetPolicy>> policyInForce;
  private final View<Observed<Activity>> activities;
  private final View<Observed<RunMarks>> runs;

  /** {@code policyInForce} is asked only for a fleet whose kept polls state none. */
  FleetTimelines(
      ViewsConfig config, Clock clock, Function<String, Optional<FleetPolicy>> policyInForce) {
    this.policyInForce = policyInForce;
    demand = new Track<>(config, clock);
    load = new Track<>(config, clock);
    latency = new Track<>(config, clock);
    polls = new Track<>(config, clock);
    activities =
        new View<>(
            seen ->
                Traits.event(Span.at(seen.value().getTime()), seen.fleet()).weighing(seen.value()),
            config.retention(),
            config.maxOtherItems(),
            clock);
    runs =
        new View<>(
            seen -> Traits.event(spanOf(seen), seen.fleet()).weighing(seen.value().getRun()),
            config.retention(),
            config.maxOtherItems(),
            clock);
  }

  void add(MetricReport report, Instant received) {
    Map.of(Signal.LOAD, load, Signal.LATENCY, latency, Signal.DEMAND, demand)
        .forEach(
            (signal, track) ->
                track.add(
                    Keys.of(report.getFleet()),
                    report.getPoints().stream()
                        .filter(point -> point.getSignal() == signal)
                        .map(point -> Bucket.of(point, report.getObservedAt()))
                        .toList(),
                    received));
  }

  void add(CapacityReport report, Instant received) {
    FleetPolicy policy = report.getPolicy() == null ? null : policies.get(report.getPolicy());
    polls.add(
        Keys.of(report.getFleet()),
        report.getPolls().stream().map(poll -> Poll.of(poll, policy)).toList(),
        received);
  }

  void add(ActivityReport report, Instant received) {
    String fleet = Keys.of(report.getFleet());
    for (Activity activity : report.getActivities()) {
      String key = Keys.join(fleet, activity.getActivityId());
      Observed<Activity> fresh = new Observed<>(fleet, activity, report.getObservedAt());
      if (activities
          .get(key)
          .map(old -> Versions.replaces(factOf(fresh), factOf(old)))
          .orElse(true)) {
        activities.put(key, fresh, received);
      }
    }
  }

  void add(RunReport report, Instant received) {
    String fleet = Keys.of(report.getFleet());
    for (Run run : report.getRuns()) {
      String key = Keys.join(fleet, run.getRunId());
      RunMarks marks =
          RunMerge.with(
              runs.get(key).map(Observed::value).orElse(null), run, report.getObservedAt());
      runs.put(key, new Observed<>(fleet, marks, RunMerge.markedAt(marks)), received);
    }
  }

  List<View<?>> views() {
    return List.of(load.view(), latency.view(), demand.view(), polls.view(), activities, runs);
  }

  ObjectNode answer(Query query) {
    String fleet = query.required("fleet");
    Span range = query.range();
    Map<String, StepSeries> series = new LinkedHashMap<>();
    series.put("load", seriesOf(load.around(fleet, range), range));
    series.put("latency", seriesOf(latency.around(fleet, range), range));
    series.put("demand", seriesOf(demand.around(fleet, range), range));
    List<Poll> near = polls.around(fleet, range);
    series.putAll(seriesOfPolls(near, policyBefore(fleet, near), range));

    ObjectNode json = JsonNodeFactory.instance.objectNode().put("fleet", fleet);
    StepSeries.putRange(
        json,
        series.values().stream()
            .flatMap(each -> each.extent().stream())
            .reduce(Span::union)
            .map(data -> range.fittedTo(data, query.now())));
    series.forEach((name, each) -> json.set(name, each.json()));
    json.put("thinned", series.values().stream().anyMatch(StepSeries::isThinned));
    list(json.putArray("activities"), activities.values(range, fleet).map(Observed::value));
    list(
        json.putArray("runs"),
        runs.values(range, fleet)
            .map(seen -> seen.value().getRun())
            .filter(run -> run.getStart() != null));
    return json.put(
        "truncated", views().stream().anyMatch(view -> view.truncated(range, List.of(fleet))));
  }

  /**
   * A policy stands until the next, however long ago it was stated, and the first covers the past.
   */
  private FleetPolicy policyBefore(String fleet, List<Poll> near) {
    FleetPolicy found = near.isEmpty() ? null : near.get(0).policy();
    if (found == null && !near.isEmpty()) {
      for (Poll poll : polls.around(fleet, Span.ALL)) {
        if (poll.policy() != null && (found == null || poll.millis() < near.get(0).millis())) {
          found = poll.policy();
        }
      }
    }
    return Optional.ofNullable(found)
        .or(() -> policyInForce.apply(fleet))
        .orElseGet(() -> FleetPolicy.newBuilder().build());
  }

  private static void list(ArrayNode json, Stream<? extends IndexedRecord> newestFirst) {
    newestFirst.limit(Query.MAX_LIMIT).map(RecordJson::of).forEach(json::add);
  }

  private static StepSeries seriesOf(List<Bucket> buckets, Span range) {
    StepSeries series = new StepSeries();
    for (Bucket bucket : buckets) {
      Span span = new Span(bucket.millis(), bucket.millis() + 1000L * bucket.periodSeconds());
      if (span.overlaps(range)) {
        series.add(span, bucket.value());
      }
    }
    return series;
  }

  private static Map<String, StepSeries> seriesOfPolls(
      List<Poll> polls, FleetPolicy first, Span range) {
    StepSeries desired = new StepSeries();
    StepSeries current = new StepSeries();
    StepSeries threshold = new StepSeries();
    StepSeries slo = new StepSeries();
    long usual = usualInterval(polls);
    FleetPolicy policy = first;
    for (int i = 0; i < polls.size(); i++) {
      Poll poll = polls.get(i);
      long gap = i + 1 < polls.size() ? polls.get(i + 1).millis() - poll.millis() : Long.MAX_VALUE;
      long holds =
          gap <= Math.max(POLL_GAP_MILLIS, 2 * usual) ? gap : Math.min(usual, POLL_GAP_MILLIS);
      Span span = new Span(poll.millis(), poll.millis() + holds);
      policy = requireNonNullElse(poll.policy(), policy);
      if (span.overlaps(range)) {
        desired.add(span, widened(poll.desired()));
        current.add(span, widened(poll.current()));
        threshold.add(span, policy.getLoadThreshold());
        slo.add(span, policy.getSloSeconds());
      }
    }
    return new TreeMap<>(
        Map.of(
            "desired",
            desired,
            "current",
            current,
            "load_threshold",
            threshold,
            "slo_seconds",
            slo));
  }

  private static long usualInterval(List<Poll> polls) {
    return IntStream.range(1, polls.size())
        .mapToLong(i -> polls.get(i).millis() - polls.get(i - 1).millis())
        .sorted()
        .skip(Math.max(0, (polls.size() - 2) / 2))
        .findFirst()
        .orElse(LONE_POLL_MILLIS);
  }

  private static @Nullable Double widened(@Nullable Integer count) {
    return count == null ? null : (Double) count.doubleValue();
  }

  private static Span spanOf(Observed<RunMarks> mark) {
    Instant start = requireNonNullElse(mark.value().getRun().getStart(), mark.at());
    Instant end = mark.value().getRun().getEnd();
    return end == null ? Span.from(start) : Span.between(start, end);
  }

  private static Fact factOf(Observed<Activity> seen) {
    return new Fact(seen.value().getTime(), seen.at(), seen.value());
  }
}
