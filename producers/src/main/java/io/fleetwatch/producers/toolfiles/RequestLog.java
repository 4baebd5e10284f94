package io.fleetwatch.producers.toolfiles;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The results of a tool that records each request. */
final class RequestLog implements LoadResults {
  /** How a request ended. */
  enum Fate {
    ANSWERED,
    FAILED,
    /** The test ended first, so the request counts only if it was slow already. */
    CUT_OFF;

    static Fate failedIf(boolean failed) {
      return failed ? FAILED : ANSWERED;
    }
  }

  private record Entry(long beganMillis, double seconds, Fate fate, long count) {}

  private final List<Entry> entries = new ArrayList<>();
  private final ToolOutput output;

  RequestLog(ToolOutput output) {
    this.output = output;
  }

  void add(Instant began, double seconds, Fate fate) {
    keep(new Entry(began.toEpochMilli(), seconds, fate, 1));
  }

  /** Requests that the tool could not send, since all its users were waiting for replies. */
  void addUnsent(Instant due, long count) {
    keep(new Entry(due.toEpochMilli(), 0, Fate.FAILED, count));
  }

  void failLast() {
    if (!entries.isEmpty()) {
      Entry last = entries.remove(entries.size() - 1);
      entries.add(new Entry(last.beganMillis(), last.seconds(), Fate.FAILED, last.count()));
    }
  }

  int size() {
    return entries.size();
  }

  @Override
  public Stream<RequestCount> requests(@Nullable Double sloSeconds) {
    double slo = sloSeconds == null ? Double.POSITIVE_INFINITY : sloSeconds;
    return entries.stream()
        .filter(entry -> entry.fate() != Fate.CUT_OFF || entry.seconds() > slo)
        .map(
            entry ->
                new RequestCount(
                    Instant.ofEpochMilli(entry.beganMillis()),
                    entry.count(),
                    entry.fate() == Fate.FAILED || entry.seconds() > slo ? entry.count() : 0));
  }

  private void keep(Entry entry) {
    output.hold(1);
    entries.add(entry);
  }
}
