package io.fleetwatch.producers.toolfiles;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One benchmark of GuideLLM's {@code benchmarks.json}. */
final class GuideLlmReport {
  private static final Map<String, RequestLog.Fate> LISTS =
      Map.of(
          "successful", RequestLog.Fate.ANSWERED,
          "errored", RequestLog.Fate.FAILED,
          "incomplete", RequestLog.Fate.CUT_OFF);

  /** A request's times as later and earlier versions name them, the most exact first. */
  private static final List<String> STARTS =
      List.of("request_start_time", "request_start", "start_time", "resolve_start");

  private static final List<String> ENDS =
      List.of("request_end_time", "request_end", "end_time", "resolve_end");
  private static final Set<String> TIMES =
      Stream.concat(STARTS.stream(), ENDS.stream()).collect(Collectors.toUnmodifiableSet());

  private final JsonCursor json;
  private final RequestLog log;
  private long finishedListed;
  private long finishedInAll;

  private GuideLlmReport(JsonCursor json, ToolOutput output) {
    this.json = json;
    this.log = new RequestLog(output);
  }

  static void read(ToolSource source, ToolOutput output) throws IOException {
    JsonCursor json = new JsonCursor(source, output);
    JsonCursor.ValueReader benchmark = () -> output.add(new GuideLlmReport(json, output).read());
    json.eachDocument(() -> json.member("benchmarks", () -> json.elements(benchmark)));
  }

  private RequestLog read() throws IOException {
    json.members(
        name -> {
          switch (name) {
            case "requests" -> json.members(this::readList);
            case "metrics" -> json.member("request_totals", this::readTotals);
            case "request_totals" -> readTotals();
            default -> {}
          }
        });
    // Each list is sampled by itself, so a sample does not even keep the share of failures.
    if (finishedListed < finishedInAll) {
      throw new UnusableFileException(
          "GuideLLM kept %d of %d requests; run it without sampling"
              .formatted(finishedListed, finishedInAll));
    }
    return log;
  }

  private void readTotals() throws IOException {
    finishedInAll = 0;
    for (String count : json.find(Set.of("successful", "errored")).values()) {
      finishedInAll += (long) json.number("request_totals", count);
    }
  }

  private void readList(String name) throws IOException {
    RequestLog.Fate fate = LISTS.get(name);
    if (fate != null) {
      json.elements(() -> add(json.find(TIMES), fate));
    }
  }

  private void add(Map<String, String> times, RequestLog.Fate fate) {
    String start = first(STARTS, times);
    String end = first(ENDS, times);
    if (fate == RequestLog.Fate.CUT_OFF && (start == null || end == null)) {
      return;
    }
    finishedListed += fate == RequestLog.Fate.CUT_OFF ? 0 : 1;
    // A failure counts however long it took, so one of its times is enough.
    boolean failed = fate == RequestLog.Fate.FAILED;
    Instant began = json.time(STARTS.get(0), failed && start == null ? end : start);
    Instant ended = failed ? began : json.time(ENDS.get(0), end);
    log.add(began, Duration.between(began, ended).toMillis() / 1000.0, fate);
  }

  private static @Nullable String first(List<String> names, Map<String, String> times) {
    return names.stream().filter(times::containsKey).findFirst().map(times::get).orElse(null);
  }
}
