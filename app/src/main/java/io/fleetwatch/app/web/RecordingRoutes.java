package io.fleetwatch.app.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.runs.RowPublisher;
import io.fleetwatch.app.runs.RowPublisher.Receipt;
import io.fleetwatch.app.runs.RunList;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.recordings.BadInput;
import io.fleetwatch.producers.recordings.Problem;
import io.fleetwatch.producers.recordings.Rows;
import java.time.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;

/** Takes the rows of a recording from load generators and from fleets that are not polled. */
public final class RecordingRoutes implements AutoCloseable {
  private static final int MAX_LISTED = 1000;

  private final RowPublisher recorder;

  public RecordingRoutes(Config config, Cluster cluster, EventSink sink, Clock clock) {
    this.recorder =
        new RowPublisher(
            cluster,
            sink,
            clock,
            config.fleets().ids(),
            config.views().maxOtherItems(),
            config.lag().settings());
  }

  public void addTo(Api api) {
    post(api, "runs", rows -> recorder.marks(rows.runMarks()));
    post(api, "requests", rows -> recorder.tallies(rows.tallies()));
    post(api, "capacity", rows -> recorder.polls(rows.polls()));
    post(api, "metrics", rows -> recorder.points(rows.points()));
    api.get(
        "/api/v1/runs",
        request -> answer(() -> Reply.ok(new RunList(request.queryParams()).page(recorder))));
  }

  public boolean caughtUp() {
    return recorder.knowsFleets();
  }

  @Override
  public void close() {
    recorder.close();
  }

  private void post(Api api, String table, Function<Rows, Receipt> record) {
    api.post(
        "/api/v1/" + table,
        (request, body) ->
            answer(
                () -> {
                  Rows rows = new Rows(table, body, Api.memory(request));
                  Receipt receipt = record.apply(rows);
                  return reply(receipt, rows.problems());
                }));
  }

  private Reply answer(Supplier<Reply> handler) {
    if (!recorder.knowsFleets()) {
      return Reply.error(
          503, "Fleetwatch is still reading its fleets and runs. Try again shortly.");
    }
    try {
      return handler.get();
    } catch (BadInput e) {
      return Reply.error(400, e.line() == 0 ? e.reason() : "line " + e.line() + ": " + e.reason());
    } catch (KafkaException e) {
      return Reply.error(
          503, "Try again; a row that arrives twice counts once. " + Failures.describe(e));
    }
  }

  private static Reply reply(Receipt receipt, List<Problem> found) {
    List<Problem> rejected =
        Stream.concat(
                found.stream().filter(problem -> !isWarning(problem)), receipt.rejected().stream())
            .toList();
    ObjectNode body = JsonNodeFactory.instance.objectNode().put("accepted", receipt.accepted());
    list(body.putArray("rejected"), rejected.stream());
    body.put("rejected_count", rejected.size());
    list(body.putArray("warnings"), found.stream().filter(RecordingRoutes::isWarning));
    body.put("warning_count", found.stream().filter(RecordingRoutes::isWarning).count());
    return receipt.accepted() > 0
        ? new Reply(202, body)
        : new Reply(400, body.put("error", "The body holds no row that could be accepted."));
  }

  private static boolean isWarning(Problem problem) {
    return problem.severity().compareTo(Problem.Severity.WARNING) <= 0;
  }

  private static void list(ArrayNode array, Stream<Problem> problems) {
    problems
        .sorted(Comparator.comparingInt(problem -> problem.place().line()))
        .limit(MAX_LISTED)
        .forEach(
            problem ->
                array
                    .addObject()
                    .put("line", problem.place().line())
                    .put("reason", problem.cause()));
  }
}
