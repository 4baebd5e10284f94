package io.fleetwatch.producers.toolfiles;

import java.io.IOException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A result of {@code vllm bench serve}, which has an array for each figure of its requests. */
final class VllmBench {
  private static final DateTimeFormatter DATE = DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss");
  private static final Set<String> ARRAYS =
      Set.of("ttfts", "latencies", "start_times", "output_lens", "errors");

  private final JsonCursor json;
  private final ToolOutput output;
  private final Map<String, List<String>> arrays = new HashMap<>();
  private final List<Double> afterFirstToken = new ArrayList<>();
  private String date = "";
  private String duration = "";

  private VllmBench(JsonCursor json, ToolOutput output) {
    this.json = json;
    this.output = output;
  }

  /** With {@code --append-result}, a file has several. */
  static void read(ToolSource source, ToolOutput output) throws IOException {
    JsonCursor json = new JsonCursor(source, output);
    json.eachDocument(
        () -> {
          VllmBench bench = new VllmBench(json, output);
          json.members(bench::readMember);
          output.add(bench.log(source.zone()));
        });
  }

  private void readMember(String name) throws IOException {
    if (ARRAYS.contains(name)) {
      arrays.put(name, json.texts());
    } else if (name.equals("itls")) {
      json.elements(this::readGapsBetweenTokens);
    } else if (name.equals("date")) {
      date = json.text();
    } else if (name.equals("duration")) {
      duration = json.text();
    }
  }

  private void readGapsBetweenTokens() throws IOException {
    double[] sum = {0};
    json.elements(() -> sum[0] += json.number("itls", json.text()));
    output.hold(1);
    afterFirstToken.add(sum[0]);
  }

  private RequestLog log(@Nullable ZoneId zone) {
    List<String> errors = arrays.get("errors");
    if (errors == null) {
      throw new UnusableFileException(
          "this result of `vllm bench serve` does not say how each request fared; add --save-detailed");
    }
    double seconds = json.number("duration", duration);
    Instant start = end(zone).minusMillis(Math.round(1000 * seconds));
    double[] offsets = offsets(errors.size(), seconds);
    RequestLog log = new RequestLog(output);
    for (int i = 0; i < errors.size(); i++) {
      // A reply without a reason phrase leaves its error empty.
      boolean failed =
          !errors.get(i).isEmpty()
              || (arrays.containsKey("output_lens") && figure("output_lens", i) == 0);
      log.add(
          start.plusMillis(Math.round(1000 * offsets[i])),
          latency(i),
          RequestLog.Fate.failedIf(failed));
    }
    return log;
  }

  /** The date is local, is cut to the second, and is taken as the test ends. */
  private Instant end(@Nullable ZoneId zone) {
    LocalDateTime local;
    try {
      local = LocalDateTime.parse(date, DATE);
    } catch (DateTimeParseException e) {
      return json.time("date", date);
    }
    if (zone == null) {
      output.assume(
          "the date has no zone and was read as UTC; to give one, write it as 2026-03-10T09:00:00+01:00");
    }
    return local.atZone(zone == null ? ZoneOffset.UTC : zone).toInstant().plusMillis(500);
  }

  /**
   * The seconds from the test's start to each request's. Start times are by a clock of their own.
   */
  private double[] offsets(int count, double duration) {
    if (arrays.containsKey("start_times")) {
      double[] starts =
          IntStream.range(0, count).mapToDouble(i -> figure("start_times", i)).toArray();
      // A request that failed before it was sent may have no start.
      double first = Arrays.stream(starts).filter(start -> start > 0).min().orElse(0);
      return Arrays.stream(starts).map(start -> Math.max(0, start - first)).toArray();
    }
    output.assume(
        "this version of vLLM saves no start_times, so requests were taken to be evenly spaced");
    double sending = count == 0 ? 0 : Math.max(0, duration - latency(count - 1));
    return IntStream.range(0, count).mapToDouble(i -> sending * i / count).toArray();
  }

  private double latency(int request) {
    if (arrays.containsKey("latencies")) {
      return figure("latencies", request);
    }
    if (request >= afterFirstToken.size()) {
      throw shortArray("itls");
    }
    return figure("ttfts", request) + afterFirstToken.get(request);
  }

  private double figure(String name, int request) {
    List<String> figures = arrays.getOrDefault(name, List.of());
    if (request >= figures.size()) {
      throw shortArray(name);
    }
    return json.number(name, figures.get(request));
  }

  private static UnusableFileException shortArray(String name) {
    return new UnusableFileException(name + " lacks some requests; give the file as vLLM wrote it");
  }
}
