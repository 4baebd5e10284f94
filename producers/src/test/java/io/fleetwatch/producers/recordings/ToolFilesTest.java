package io.fleetwatch.producers.recordings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.producers.text.Gzip;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Signal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** See testdata/tools/README.md for how the tools' files were made, and what is true of them. */
class ToolFilesTest {
  private static final Path TOOLS = Path.of("../testdata/tools");
  private static final Instant START = Instant.parse("2026-12-29T04:40:00Z");
  private static final String K6_HEADER = "metric_name,timestamp,metric_value,expected_response\n";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "k6.csv.gz, 20, 2, 6",
    "k6.json.gz, 20, 2, 6",
    "k6-refused.csv.gz, 20, 20, 20",
    "k6-dropped.csv.gz, 21, 15, 16",
    "jmeter.jtl, 20, 2, 6",
    "jmeter-xml.jtl, 20, 2, 6",
    "vllm-bench.json, 20, 2, 6",
    "guidellm.json.gz, 20, 2, 6"
  })
  void countsWhatTheServerDid(String file, long total, long failed, long breached)
      throws IOException {
    run("r", "chat", 0, 600, "");
    Reading withoutSlo = read(TOOLS.resolve(file));
    run("r", "chat", 0, 600, "2");

    assertThat(sums(withoutSlo)).containsExactly(total, failed);
    assertThat(said(withoutSlo, Severity.WARNING)).contains("run r has no SLO");
    assertThat(sums(read(TOOLS.resolve(file)))).containsExactly(total, breached);
  }

  @ParameterizedTest
  @ValueSource(strings = {"locust_stats_history.csv", "locust-full_stats_history.csv"})
  void locustGivesItsFailuresExactlyAndItsSlowRequestsWithinAPercentile(String file)
      throws IOException {
    run("r", "chat", 0, 600, "5");
    List<Long> failures = sums(read(TOOLS.resolve(file)));
    run("r", "chat", 0, 600, "2");
    Reading reading = read(TOOLS.resolve(file));
    List<Long> breaches = sums(reading);

    assertThat(failures).containsExactly(file.contains("full") ? 215L : 213L, 22L);
    assertThat(100.0 * breaches.get(1) / breaches.get(0)).isBetween(20.0, 35.0);
    assertThat(said(reading, Severity.WARNING)).contains("estimated");
  }

  @Test
  void locustsTotalsMayBeginLateAndBeReset() throws IOException {
    run("r", "chat", 0, 600, "");
    write(
        "r.csv",
        """
        Timestamp,User Count,Name,Total Request Count,Total Failure Count
        %d,1,Aggregated,4,0
        %d,1,Aggregated,50,5
        %d,1,Aggregated,10,0
        %d,1,Aggregated,40,2
        """
            .formatted(epoch(0), epoch(1), epoch(2), epoch(3)));

    assertThat(sums(read())).containsExactly(86L, 7L);
    assertThat(said(read(), Severity.WARNING)).contains("4 requests before the first row");
  }

  @Test
  void aRequestCountsWhenItBeganAndTheQuietOnesEndAtTheSpike() throws IOException {
    Instant spike = START.plusMillis(60_250);
    write(
        "runs.csv",
        "run_id,resource,config,mix,start,spike,end,slo_seconds\nr,chat,c,m,%s,%s,%s,2\n"
            .formatted(START, spike, START.plusSeconds(600)));
    write("capacity.csv", "time,resource,desired,current\n%s,chat,1,1\n".formatted(START));
    write("r.csv", K6_HEADER + k6(40_000, 100) + k6(70_000, 9_800) + k6(70_000, 9_700));

    assertThat(read().recordings().get(0).tallies())
        .extracting(
            tally -> Duration.between(spike, tally.getTime()).toMillis(), RequestTally::getTotal)
        .containsExactly(
            tuple(-21_000L, 1L),
            tuple(-20_000L, 0L),
            tuple(-1000L, 1L),
            tuple(0L, 1L),
            tuple(1000L, 0L));
  }

  @ParameterizedTest
  @CsvSource({"70000, true", "400000, false"})
  void saysWhenRequestsStopSoonAfterTheSpike(long lastMillis, boolean warned) throws IOException {
    write(
        "runs.csv",
        "run_id,resource,config,mix,start,spike,end,slo_seconds\nr,chat,c,m,%d,%d,%d,2\n"
            .formatted(epoch(0), epoch(60), epoch(600)));
    write("capacity.csv", "time,resource,desired,current\n%s,chat,1,1\n".formatted(START));
    write("r.csv", K6_HEADER + k6(40_000, 100) + k6(lastMillis, 100));

    assertThat(said(read(), Severity.WARNING).contains("requests stop 530 s before run r ends"))
        .isEqualTo(warned);
    assertThat(said(read(), Severity.WARNING).isEmpty()).isNotEqualTo(warned);
  }

  @Test
  void vllmsRequestsAreTimedFromItsDateWithinASecondOfTheServersLog() throws IOException {
    run("r", "chat", 0, 600, "2");

    Reading reading = read(TOOLS.resolve("vllm-bench.json"));

    assertThat(reading.recordings().get(0).tallies().get(0).getTime())
        .isEqualTo("2026-12-29T04:42:11Z");
    assertThat(said(reading, Severity.WARNING)).contains("read as UTC");
  }

  @Test
  void anEarlierVllmHasNeitherStartTimesNorLatencies() throws IOException {
    run("r", "chat", 0, 600, "2");
    edit("vllm-bench.json", text -> text.replaceAll("\"(start_times|latencies)\"", "\"x$1\""));

    Reading reading = read();

    assertThat(sums(reading)).containsExactly(20L, 6L);
    assertThat(said(reading, Severity.WARNING)).contains("evenly spaced");
  }

  @Test
  void aRequestThatGuideLlmCutOffCountsOnlyIfItWasSlowAlready() throws IOException {
    run("r", "chat", 0, 600, "2");
    write(
        "r.json",
        """
        {"benchmarks": [{"requests": {
          "successful": [{"start_time": %1$d, "end_time": %2$d}],
          "incomplete": [{"start_time": %1$d, "end_time": %2$d}, {"start_time": %1$d, "end_time": %3$d}, {"start_time": null}]}}]}
        """
            .formatted(epoch(1), epoch(2), epoch(9)));

    assertThat(sums(read())).containsExactly(2L, 1L);
  }

  @Test
  void jmetersRedirectsAreNotRequestsOfTheirOwn() throws IOException {
    run("r", "chat", 0, 600, "2");
    write(
        "r.jtl",
        """
        timeStamp,elapsed,label,success
        %1$d000,2500,chat,true
        %1$d000,900,chat-0,true
        %1$d900,1600,chat-1,true
        %2$d000,10,chat-2,true
        """
            .formatted(epoch(1), epoch(9)));

    assertThat(sums(read())).containsExactly(2L, 1L);
  }

  @ParameterizedTest
  @CsvSource({
    "a.csv, 100, one",
    "a-2_results.csv, 100, two",
    "k6-a-2.csv, 100, two",
    "a-2/out.csv, 100, two",
    "out.csv, 700, two"
  })
  void aFileBelongsToTheRunItIsNamedAfterOrElseTheOnlyOneThatCoversIt(
      String name, int second, String fleet) throws IOException {
    twoRunsAtOnce();
    write(name, K6_HEADER + k6(1000L * second, 5));

    assertThat(read().recordings())
        .filteredOn(recording -> !recording.tallies().isEmpty())
        .extracting(recording -> recording.fleet().getResource())
        .containsExactly(fleet);
  }

  @ParameterizedTest
  @CsvSource({
    "out.csv, 100, ERROR, 'could belong to runs a, a-2'",
    "a.csv, 700, ERROR, lie outside run a",
    "out.csv, 5000, WARNING, no run covers"
  })
  void aFileWithoutOneRunIsLeftOut(String name, int second, Severity severity, String cause)
      throws IOException {
    twoRunsAtOnce();
    write(name, K6_HEADER + k6(1000L * second, 5));

    Reading reading = read();

    assertThat(said(reading, severity)).contains(cause);
    assertThat(reading.recordings()).flatMap(Recording::tallies).isEmpty();
  }

  @Test
  void generatorsAddUpButATableOfRequestsStandsAlone() throws IOException {
    run("r", "chat", 0, 600, "2");
    write("r-1.csv", K6_HEADER + k6(9000, 5));
    write("r-2.csv", K6_HEADER + k6(9000, 3000));
    Reading added = read();
    write("requests.csv", "time,resource,total,breached\n%s,chat,7,0\n".formatted(START));

    assertThat(sums(added)).containsExactly(2L, 1L);
    assertThat(sums(read())).containsExactly(7L, 0L);
  }

  @ParameterizedTest
  @CsvSource({
    "k6-summary.json, --out csv=FILE",
    "locust_stats.csv, stats_history",
    "locust_failures.csv, stats_history",
    "locust_exceptions.csv, stats_history",
    "guidellm.csv.gz, benchmarks.json"
  })
  void aSummaryIsAnErrorUnlessTheFullResultsAreThere(String file, String remedy)
      throws IOException {
    run("r", "chat", 0, 600, "2");

    assertThat(said(read(TOOLS.resolve(file)), Severity.ERROR)).contains(remedy);
    assertThat(read(TOOLS.resolve(file), TOOLS.resolve("k6.csv.gz")).problems())
        .extracting(Problem::severity)
        .containsOnly(Severity.NOTE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"date": "20261229-044217", "model_id": "m", "num_prompts": 20, "duration": 6}                         | add --save-detailed
          {"benchmarks": [{"request_totals": {"successful": 9}, "requests": {"successful": []}}]}               | kept 0 of 9
          {"type": "Point", "metric": "grpc_req_duration", "data": {"time": 1798519240, "value": 1}}           | only HTTP requests
          timeStamp,elapsed,label\\n1798519240000,5,chat                                                        | success has no value
          <testResults><httpSample t="5"/></testResults>                                                       | needs ts, t and s
          {"Label": "CPUUtilization", "Datapoints": []}                                                        | no points
          {"MetricDataResults": [{"Id": "m", "Timestamps": [], "Values": [], "StatusCode": "PartialData"}]}    | ended as PartialData
          {"MetricDataResults": []}                                                                            | no series
          {"status": "error", "errorType": "bad_data", "error": "parse error"}                                 | refused the query: parse error
          {"status": "success", "data": {"resultType": "matrix", "result": []}}                                | no samples
          {"status": "success", "data": {"result": [{"metric": {}, "value": [1798519240, "1"]}]}}              | ask query_range
          """)
  void aFileThatCannotGiveWhatIsNeededSaysWhy(String content, String cause) throws IOException {
    run("r", "chat", 0, 600, "2");
    write("out", content.replace("\\n", "\n"));

    assertThat(said(read(), Severity.ERROR)).contains(cause);
  }

  @Test
  void unusableFilesBesideTheTablesThatWereMadeOfThemAreNoError() throws IOException {
    run("r", "chat", 0, 600, "2");
    write("requests.csv", "time,resource,total,breached\n%s,chat,7,0\n".formatted(START));
    write(
        "metrics.csv",
        "time,resource,signal,period_seconds,value\n%s,chat,load,60,1\n".formatted(START));
    edit("vllm-bench.json", text -> text.replace("errors", "other"));
    write("cpu.json", "{\"Datapoints\": []}");

    assertThat(read().problems())
        .extracting(Problem::severity)
        .containsExactly(Severity.WARNING, Severity.WARNING);
  }

  @ParameterizedTest
  @CsvSource({"k6.json.gz, true", "jmeter-xml.jtl, true", "guidellm.json.gz, false"})
  void aFileThatIsCutShortKeepsItsRequestsOnlyIfTheyComeInOrderOfTime(String file, boolean kept)
      throws IOException {
    run("r", "chat", 0, 600, "2");
    edit(file, text -> text.substring(0, text.length() * 9 / 10));

    Reading reading = read();

    assertThat(said(reading, Severity.ERROR)).contains("cut short");
    assertThat(sums(reading).get(0) > 0).isEqualTo(kept);
  }

  @Test
  void aLongFileIsReadInBatchesAndItsBadRowsAreCounted() throws IOException {
    run("r", "chat", 0, 600, "2");
    write(
        "r.csv",
        K6_HEADER + (k6(9000, 5).repeat(99) + "http_req_duration,soon,5,true\n").repeat(50));

    Reading reading = read();

    assertThat(sums(reading)).containsExactly(4950L, 0L);
    assertThat(said(reading, Severity.ERROR))
        .contains("line 101: timestamp \"soon\"", "50 rows in all");
  }

  @ParameterizedTest
  @ValueSource(strings = {"get-metric-statistics.json", "get-metric-data.json"})
  void cloudWatchsLatencyComesInOrderAndInSeconds(String file) throws IOException {
    write("capacity.csv", "time,resource,desired,current\n2026-05-04T09:01:00Z,chat,1,1\n");

    Reading reading = read(TOOLS.resolve(file));

    assertThat(reading.problems()).extracting(Problem::severity).containsOnly(Severity.NOTE);
    assertThat(values(reading, 0, Signal.LATENCY)).containsExactly(0.8, 0.9, 3.5, 4.2, 1.2);
    assertThat(values(reading, 0, Signal.LOAD))
        .isEqualTo(file.contains("data") ? List.of(20.0, 21.0, 140.0, 150.0, 90.0) : List.of());
    assertThat(reading.recordings().get(0).points().get(0))
        .extracting(MetricPoint::getTime, MetricPoint::getPeriodSeconds)
        .containsExactly(Instant.parse("2026-05-04T09:00:00Z"), 60);
  }

  @Test
  void prometheusSeriesFindTheirFleetsByLabelAndTellOfTheStepBefore() throws IOException {
    write(
        "capacity.csv",
        "time,resource,desired,current\n%1$d,llm/chat,1,1\n%1$d,llm/embed,1,1\n"
            .formatted(epoch(60)));

    Reading reading = read(TOOLS.resolve("query_range.json"));

    assertThat(values(reading, 0, Signal.LOAD)).containsExactly(2.0, 2.0, 30.0, 30.0, 30.0);
    assertThat(values(reading, 1, Signal.LOAD)).containsOnly(1.0);
    assertThat(reading.recordings().get(0).points().get(0).getTime())
        .isEqualTo(Instant.ofEpochSecond(1798519251 - 15));
  }

  @ParameterizedTest
  @CsvSource({
    "cpu.json, queue.json, LOAD, ''",
    "cpu.json, load.json, LOAD, 7.0",
    "cpu.json, on-demand.json, DEMAND, ''",
    "cpu.json, on-demand-demand.json, DEMAND, 7.0",
    "cpu.json, ttft.json, LATENCY, 7.0",
    "cpu.json, p95.json, LATENCY, 7.0",
    "cpu.json, ready.json, LOAD, 5.0"
  })
  void namesSayWhichSignalASeriesIsAndATieIsNotGuessed(
      String first, String second, Signal signal, String expected) throws IOException {
    run("on-demand", "chat", 0, 600, "2");
    String matrix = "[{\"metric\": {}, \"values\": [[%d, \"%3$d\"], [%d, \"%3$d\"]]}]";
    write(first, matrix.formatted(epoch(15), epoch(30), 5));
    write(second, matrix.formatted(epoch(15), epoch(30), 7));

    Reading reading = read();

    assertThat(
            values(reading, 0, signal).stream()
                .distinct()
                .map(String::valueOf)
                .collect(Collectors.joining()))
        .isEqualTo(expected);
    assertThat(reading.has(Severity.ERROR)).isEqualTo(expected.isEmpty());
  }

  private void twoRunsAtOnce() throws IOException {
    run("a", "one", 0, 600, "2");
    run("a-2", "two", 0, 900, "2");
  }

  private void run(String id, String fleet, int from, int to, String slo) throws IOException {
    write(
        "runs-" + fleet + ".csv",
        "run_id,resource,config,mix,start,end,slo_seconds\n%s,%s,c,m,%d,%d,%s\n"
            .formatted(id, fleet, epoch(from), epoch(to), slo));
    write(
        "capacity-" + fleet + ".csv",
        "time,resource,desired,current\n%d,%s,1,1\n".formatted(epoch(from), fleet));
  }

  private static String k6(long endedMillis, long tookMillis) {
    return "http_req_duration,%d,%d,true\n"
        .formatted(START.toEpochMilli() + endedMillis, tookMillis);
  }

  private static long epoch(int second) {
    return START.getEpochSecond() + second;
  }

  private void edit(String file, Function<String, String> change) throws IOException {
    try (InputStream in = Gzip.unzipped(Files.newInputStream(TOOLS.resolve(file)))) {
      write("edited", change.apply(new String(in.readAllBytes(), StandardCharsets.UTF_8)));
    }
  }

  private void write(String name, String content) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(folder.resolve(name), content);
  }

  private Reading read(Path... more) {
    return Reading.of(Stream.concat(Stream.of(folder), Stream.of(more)).toList());
  }

  private static String said(Reading reading, Severity severity) {
    return reading.problems().stream()
        .filter(p -> p.severity() == severity)
        .map(Problem::toString)
        .collect(Collectors.joining("\n"));
  }

  /** The only fleet's requests, and those that breached. */
  private static List<Long> sums(Reading reading) {
    List<RequestTally> tallies = reading.recordings().get(0).tallies();
    return List.of(
        tallies.stream().mapToLong(RequestTally::getTotal).sum(),
        tallies.stream().mapToLong(RequestTally::getBreached).sum());
  }

  private static List<Double> values(Reading reading, int fleet, Signal signal) {
    return reading.recordings().get(fleet).points().stream()
        .filter(point -> point.getSignal() == signal)
        .map(MetricPoint::getValue)
        .toList();
  }
}
