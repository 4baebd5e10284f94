package io.fleetwatch.producers.toolfiles;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The files that other tools write, and the names by which each is known. */
@SuppressWarnings("ImmutableEnumChecker") // Its parsers hold no state, and its lists can't change.
public enum ToolFormat {
  K6_CSV(Syntax.CSV, K6Results::readCsv, "metric_name", "timestamp", "metric_value"),
  K6_JSON(Syntax.JSON, K6Results::readJson, "type", "metric", "data"),
  K6_SUMMARY(
      Syntax.JSON,
      new Summary("k6", "the file of `k6 run --out csv=FILE`"),
      "root_group",
      "metrics"),
  LOCUST_HISTORY(
      Syntax.CSV,
      LocustHistory::read,
      "Timestamp",
      "User Count",
      "Name",
      "Total Request Count",
      "Total Failure Count"),
  LOCUST_STATS(Syntax.CSV, locustSummary(), "Name", "Request Count", "Failure Count"),
  LOCUST_FAILURES(Syntax.CSV, locustSummary(), "Method", "Name", "Error", "Occurrences"),
  LOCUST_EXCEPTIONS(Syntax.CSV, locustSummary(), "Count", "Message", "Traceback", "Nodes"),
  JMETER_CSV(Syntax.CSV, JmeterLog::readCsv, "timeStamp", "elapsed", "label"),
  JMETER_XML(Syntax.XML, JmeterLog::readXml, "testResults"),
  JMETER_SUMMARY(
      Syntax.CSV,
      new Summary("JMeter", "the file of `jmeter -l FILE`"),
      "Label",
      "# Samples",
      "Error %"),
  VLLM_BENCH(Syntax.JSON, VllmBench::read, "date", "model_id", "num_prompts"),
  GUIDELLM_JSON(Syntax.JSON, GuideLlmReport::read, "benchmarks"),
  GUIDELLM_CSV(
      Syntax.CSV,
      new Summary("GuideLLM", "its benchmarks.json"),
      "Run Index",
      "Profile",
      "Backend"),
  CLOUDWATCH_STATISTICS(Syntax.JSON, CloudWatchOutput::readStatistics, "Datapoints"),
  CLOUDWATCH_DATA(Syntax.JSON, CloudWatchOutput::readData, "MetricDataResults"),
  PROMETHEUS_REPLY(Syntax.JSON, PrometheusOutput::readReply, "status", "data"),
  PROMETHEUS_ERROR(Syntax.JSON, PrometheusOutput::readReply, "status", "errorType"),
  PROMETHEUS_MATRIX(Syntax.JSON, PrometheusOutput::readMatrix, "metric", "values");

  /** What a format's names are: CSV columns, the outermost JSON members, or the XML root. */
  public enum Syntax {
    CSV,
    JSON,
    XML
  }

  private interface Parser {
    void read(ToolSource source, ToolOutput output) throws IOException;
  }

  private final Syntax syntax;
  private final Parser parser;

  private final List<String> names;

  ToolFormat(Syntax syntax, Parser parser, String... names) {
    this.syntax = syntax;
    this.parser = parser;
    this.names = List.of(names);
  }

  /** The format of a file that has those names that pass the test. */
  public static Optional<ToolFormat> of(Syntax syntax, Predicate<String> hasName) {
    return Arrays.stream(values())
        .filter(format -> format.syntax == syntax && format.names.stream().allMatch(hasName))
        .findFirst();
  }

  /** Every CSV column that any format is known by, or reads. */
  public static List<String> columns() {
    return Stream.concat(
            Arrays.stream(values()).filter(f -> f.syntax == Syntax.CSV).map(f -> f.names),
            Stream.of(K6Results.TAGS, LocustHistory.FURTHER_COLUMNS, JmeterLog.FURTHER_COLUMNS))
        .flatMap(List::stream)
        .toList();
  }

  /** Whether it only sums up a test, as a tool does beside its full results. */
  public boolean isSummary() {
    return parser instanceof Summary;
  }

  public boolean holdsMetrics() {
    return switch (this) {
      case CLOUDWATCH_STATISTICS,
          CLOUDWATCH_DATA,
          PROMETHEUS_REPLY,
          PROMETHEUS_ERROR,
          PROMETHEUS_MATRIX ->
          true;
      default -> false;
    };
  }

  /**
   * Reads a whole file.
   *
   * @throws UnusableFileException if it can't be read to its end. The output then holds only what
   *     is true without the rest
   */
  public void read(ToolSource source, ToolOutput output) throws IOException {
    parser.read(source, output);
  }

  private static Summary locustSummary() {
    return new Summary("Locust", "its PREFIX_stats_history.csv");
  }

  private record Summary(String tool, String instead) implements Parser {
    @Override
    public void read(ToolSource source, ToolOutput output) {
      throw new UnusableFileException(
          "this summary from %s does not say when requests were sent; give %s"
              .formatted(tool, instead));
    }
  }
}
