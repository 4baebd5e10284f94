package io.fleetwatch.producers.fleets.prometheus;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.producers.fleets.FleetHistory;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.Stage;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.simulator.aws.LoopbackAws.Reply;
import io.fleetwatch.testing.LoadedPrometheus;
import io.fleetwatch.testing.Ports;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real Prometheus holds half an hour in which load rose at 600 s and an HPA reacted at 645 s. */
class PrometheusPollingTest {
  private static final Instant T0 = Instant.parse("2026-03-02T12:00:00Z");
  private static final int END = 1800;

  private static LoadedPrometheus prometheus;
  private static String url;

  private final Stage stage = new Stage(T0.plusSeconds(300));

  @BeforeAll
  static void startPrometheus() {
    String history =
        // The exporter's pod is replaced on the way, which starts a new series.
        series("desired{pod=\"old\"}", 0, 400, t -> 2)
            + series("desired{pod=\"new\"}", 405, END, t -> t < 645 ? 2 : 6)
            + series("ready", 0, END, t -> t < 900 ? 2 : 6)
            + series("late{pod=\"a}\"}", 4, END, t -> 2)
            + series("most", 0, END, t -> t < 1200 ? 10 : 12)
            + series("waiting{pod=\"a\"}", 0, END, t -> t <= 600 ? 1 : 30)
            + series("waiting{pod=\"b\"}", 0, END, t -> t <= 600 ? 3 : 50);
    prometheus = new LoadedPrometheus(history);
    url = prometheus.url();
  }

  @AfterAll
  static void stopPrometheus() {
    if (prometheus != null) {
      prometheus.close();
    }
  }

  @AfterEach
  void close() {
    stage.close();
  }

  @Test
  void publishesEachStepOnceThoughARestartSpansTheRise() {
    stage.start(fleet("desired", "avg(waiting)"));
    stage.pollFor(ofMinutes(2));
    stage.clock.advance(ofMinutes(18));

    stage.start(fleet("desired", "avg(waiting)"));
    stage.pollFor(ofMinutes(1));

    assertThat(stage.sink.polls())
        .extracting(CapacityPoll::getTime, CapacityPoll::getDesired, CapacityPoll::getCurrent)
        .isEqualTo(
            steps(225, 1545)
                .mapToObj(t -> tuple(at(t), t < 645 ? 2 : 6, t < 900 ? 2 : 6))
                .toList());
    assertThat(stage.sink.points())
        .isEqualTo(
            steps(225, 1530)
                .mapToObj(t -> new MetricPoint(Signal.LOAD, at(t), 15, t < 600 ? 2.0 : 40.0))
                .toList());
    assertThat(stage.sink.all(Topics.CAPACITY))
        .allSatisfy(
            report ->
                assertThat(report.getPolls())
                    .allMatch(
                        poll ->
                            poll.getTime().isBefore(at(1200))
                                == (report.getPolicy().getMaxCapacity() == 10)))
        .extracting(
            r -> Keys.of(r.getFleet()),
            CapacityReport::getReportsActivities,
            CapacityReport::getReportsMetrics)
        .containsOnly(tuple("live||prod|llm/chat", false, true));
  }

  @Test
  void aNewLoadQueryLeavesTheOldOnesTimeAloneThroughTwoRestarts() {
    stage.start(fleet("desired", "avg(waiting)"));
    stage.pollers.pollDue();
    stage.start(fleet("desired", "sum(waiting)"));
    stage.pollAfter(ofSeconds(15));

    stage.start(fleet("desired", "sum(waiting)"));
    stage.pollAfter(ofSeconds(15));

    assertThat(stage.sink.points())
        .extracting(MetricPoint::getTime, MetricPoint::getValue)
        .containsExactly(
            tuple(at(225), 2.0),
            tuple(at(240), 2.0),
            tuple(at(255), 2.0),
            tuple(at(270), 2.0),
            tuple(at(300), 4.0));
  }

  @Test
  void aQueryWithNoSeriesIsAFailureAndNeverZero() {
    stage.clock.advance(ofMinutes(60));
    stage.start(fleet("desired", "avg(waiting)"));

    stage.pollers.pollDue();

    assertThat(stage.sink.all(Topics.CAPACITY)).isEmpty();
    assertThat(stage.sink.points()).isEmpty();
    assertThat(stage.failures("capacity", "other")).isEqualTo(1);
  }

  @Test
  void aStepWithNoDesiredCountIsNoPoll() {
    stage.start(fleet("desired" + absent(300, 700), "avg(waiting)"));
    stage.pollers.pollDue();

    stage.pollAfter(ofMinutes(5));

    assertThat(stage.failures("capacity", "other")).isEqualTo(1);
    assertThat(stage.sink.last(Topics.CAPACITY).getCompleteThrough()).isBefore(at(300));
    stage.pollAfter(ofMinutes(2));
    assertThat(stage.sink.polls())
        .extracting(CapacityPoll::getTime)
        .containsExactly(at(225), at(240), at(255), at(270), at(285), at(705));
  }

  @Test
  void aLoadQueryThatLosesItsSeriesShowsAsStaleness() {
    stage.start(fleet("desired", "avg(waiting)" + absent(300, END)));
    stage.pollFor(ofMinutes(2));

    stage.pollAfter(ofMinutes(5));

    assertThat(stage.staleness("metrics", "llm/chat")).isGreaterThanOrEqualTo(300);
    assertThat(stage.sink.last(Topics.METRICS).getCompleteThrough()).isAfter(at(600));
  }

  @Test
  void aFleetScaledToZeroNeedsNoLoadSeries() {
    stage.start(fleet(URI.create(url), "vector(0)", "vector(0)", "most", "avg(nothing)"));

    stage.pollers.pollDue();

    assertThat(stage.failures("metrics", "other")).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "warnings": ["receive series from store-1: connection refused"]   | 0
          "isPartial": true                                                 | 0
          "warnings": ["PromQL info: metric might not be a counter"]        | 1
          "warnings": ["PromQL warning: bucket label le is missing"]        | 1
          """)
  void onlyAWholeAnswerIsPublished(String remark, int reports) {
    stage.fallback =
        call ->
            new Reply(
                200,
                """
                {"status": "success", %s, "data": {"result": [{"values": [[%s, "2"]]}]}}
                """
                    .formatted(remark, call.text("end")));
    stage.start(fleet(stage.endpoint(), "desired", "ready", "most", "avg(waiting)"));

    stage.pollers.pollDue();

    assertThat(stage.sink.all(Topics.CAPACITY)).hasSize(reports);
    assertThat(stage.sink.all(Topics.METRICS)).hasSize(reports);
  }

  @Test
  void seriesThatDisagreeCostOnlyThoseSteps() {
    String rival = " or (vector(9) and %s)".formatted(during(300, 315));
    stage.start(fleet("desired" + rival, "waiting{pod='a'}" + rival));
    stage.pollers.pollDue();

    stage.pollAfter(ofSeconds(15));
    stage.pollAfter(ofSeconds(30));

    assertThat(stage.failures("capacity", "other")).isEqualTo(1);
    assertThat(stage.sink.polls())
        .extracting(CapacityPoll::getTime)
        .endsWith(at(285), at(315), at(330));
    assertThat(stage.sink.points())
        .extracting(MetricPoint::getTime)
        .endsWith(at(270), at(300), at(315));
  }

  @Test
  void aStepWhoseMaximumIsDisputedIsNoPoll() {
    String most = "ready + 8 or (label_replace(vector(9), 'pod', 'b', '', '') and on() %s)";
    stage.start(
        fleet(
            URI.create(url), "desired", "ready", most.formatted(during(255, 270)), "avg(waiting)"));

    stage.pollers.pollDue();

    assertThat(stage.sink.polls())
        .extracting(CapacityPoll::getTime)
        .containsExactly(at(225), at(240), at(270), at(285));
  }

  @Test
  void valuesThatAreNotNumbersAreLeftOut() {
    stage.start(fleet("desired", "0 * avg(waiting) / 0"));

    stage.pollers.pollDue();

    assertThat(stage.sink.last(Topics.METRICS).getPoints()).isEmpty();
    assertThat(stage.failures("metrics", "other")).isZero();
  }

  @Test
  void theCheckSaysWhatIsWrongWithEachQuery() {
    List<FleetCheck.Result> results = fleet("sum(desired", "waiting").check(at(300));

    assertThat(results.get(0).facts()).containsExactly("ready 2.0", "max 10.0");
    assertThat(results.get(0).failures())
        .satisfiesExactly(
            desired -> assertThat(desired).contains("refused the query sum(desired", "parse error"),
            load -> assertThat(load).contains("waiting gives several series", "Wrap it in sum()"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          late                                                                | 11
          max(late{pod='a}'})                                                 | 11
          sum by (pod, job) (late) + on (pod) group_left (job) 0 * late       | 11
          max(max_over_time(late[1m] offset 1s)) or vector(1e0)             | 11
          label_replace({__name__='late'}, 'most', 'ready', '', '') >= bool 0 | 11
          max(desired)                                                        | 0
          vector(2)                                                           |
          """)
  void aPollSaysHowOldItsSampleIs(String desired, Double age) {
    stage.start(fleet(URI.create(url), desired, "vector(2)", "most", "avg(waiting)"));

    stage.pollers.pollDue();

    assertThat(stage.sink.polls()).extracting(CapacityPoll::getAgeSeconds).containsOnly(age);
  }

  @Test
  void aHistoryIsWhatPollingPublishes() {
    PrometheusSource source = fleet("desired", "avg(waiting)");
    stage.start(source);
    stage.pollers.pollDue();
    stage.pollAfter(ofMinutes(20));

    FleetHistory history = history(source, at(225), stage.clock.instant());

    assertThat(history.capacity()).flatMap(CapacityReport::getPolls).isEqualTo(stage.sink.polls());
    assertThat(history.metrics()).flatMap(MetricReport::getPoints).isEqualTo(stage.sink.points());
    assertThat(history.caveats()).isEmpty();
  }

  @Test
  void aHistoryOfMoreStepsThanOneQueryTakesHasEachOnce() {
    Instant from = at(END).minus(Duration.ofDays(4));

    FleetHistory history =
        history(
            fleet(URI.create(url), "vector(2)", "vector(2)", "most", "vector(1)"),
            from,
            at(END + 10));

    assertThat(
            history.capacity().stream()
                .flatMap(r -> r.getPolls().stream())
                .map(CapacityPoll::getTime)
                .toList())
        .isEqualTo(Stream.iterate(from, time -> time.plusSeconds(15)).limit(4 * 5760 + 1).toList());
    assertThat(history.metrics().get(0).getPoints()).hasSize(4 * 5760);
  }

  @Test
  void everyPollOfALongHistoryHasItsAge() {
    String late = "max(late) or vector(2)";

    FleetHistory history =
        history(fleet(URI.create(url), late, late, "most", "vector(1)"), at(-7200), at(END));

    assertThat(history.capacity())
        .flatMap(CapacityReport::getPolls)
        .allMatch(
            poll -> Objects.equals(poll.getAgeSeconds(), poll.getTime().isAfter(T0) ? 11.0 : null));
  }

  @Test
  void aHistorySaysWherePrometheusHasNone() {
    assertThat(history(fleet("desired", "avg(waiting)"), at(-3600), at(END)).caveats())
        .containsExactly("Prometheus has no count from before " + T0 + ".");
  }

  @Test
  void aHistoryThatCannotBeReadIsAnErrorThatNamesItsSource() {
    stage.fallback = call -> new Reply(403, "");
    URI closed = URI.create("http://127.0.0.1:" + Ports.free());
    Map<PrometheusSource, String> causes =
        Map.of(
            fleet(closed, "desired", "ready", "most", "avg(waiting)"), "Can't reach Prometheus",
            fleet(stage.endpoint(), "desired", "ready", "most", "avg(waiting)"), "answered 403",
            fleet("desried", "avg(waiting)"), "desried gives no count",
            fleet("desired", "avg(wating)"), "avg(wating) gives no value");

    causes.forEach(
        (source, cause) ->
            assertThatThrownBy(() -> history(source, T0, at(END)))
                .isInstanceOf(PollException.class)
                .hasMessageContainingAll("fleet llm/chat in Prometheus at 127.0.0.1:", cause));
  }

  private static FleetHistory history(PrometheusSource source, Instant from, Instant to) {
    List<FleetHistory> all = new ArrayList<>();
    source.history(from, to, all::add);
    assertThat(all).hasSize(1);
    return all.get(0);
  }

  private static PrometheusSource fleet(String desired, String load) {
    return fleet(URI.create(url + "/"), desired, "ready", "most", load);
  }

  private static PrometheusSource fleet(
      URI server, String desired, String ready, String max, String load) {
    FleetId id = FleetId.newBuilder().setRegion("prod").setResource("llm/chat").build();
    SignalQueries signals =
        new SignalQueries(new PrometheusServer(server, Map.of()), Map.of(Signal.LOAD, load));
    return new PrometheusSource(
        List.of(
            new PrometheusFleetSettings(
                id, desired, ready, max, null, null, null, null, signals, PrometheusSource.USUAL)));
  }

  /** PromQL that takes away the series before it for a time. */
  private static String absent(int from, int until) {
    return " unless on() " + during(from, until);
  }

  private static String during(int from, int until) {
    return "(vector(time()) >= %s < %s)"
        .formatted(at(from).getEpochSecond(), at(until).getEpochSecond());
  }

  private static String series(String name, int from, int through, IntUnaryOperator value) {
    StringBuilder lines = new StringBuilder();
    steps(from, through)
        .forEach(
            t ->
                lines.append(
                    "%s %s %s\n".formatted(name, value.applyAsInt(t), at(t).getEpochSecond())));
    return lines.toString();
  }

  private static IntStream steps(int from, int through) {
    return IntStream.iterate(from, t -> t <= through, t -> t + 15);
  }

  private static Instant at(int seconds) {
    return T0.plusSeconds(seconds);
  }
}
