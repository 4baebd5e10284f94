package io.fleetwatch.app.web.views;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.audit.TokenWindow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A deployment's token windows over a range, summed by replica into steps few enough to draw. */
final class DeploymentTimeline {
  static final List<String> PARAMETERS =
      List.of("deployment", "model", "replica", "since", "until", "limit", "skip");

  private static final int MAX_STEPS = 120;

  private record Replica(VerdictSummary total, List<TokenWindow> windows) {}

  private static final Comparator<Replica> WORST_FIRST =
      Comparator.<Replica>comparingLong(replica -> replica.total().violations())
          .thenComparingLong(replica -> replica.total().unjudged())
          .reversed();

  private DeploymentTimeline() {}

  static ObjectNode answer(View<TokenWindow> view, Query query) {
    String deployment = query.required("deployment");
    Span range = query.range();
    int limit = query.limit();
    List<TokenWindow> windows =
        view.values(range, deployment)
            .filter(Filter.<TokenWindow>text("model", TokenWindow::getModel).test(query))
            .filter(Filter.<TokenWindow>text("replica", TokenWindow::getReplica).test(query))
            .toList();

    VerdictSummary total = new VerdictSummary();
    Map<String, Replica> replicas = new TreeMap<>();
    for (TokenWindow window : windows) {
      Replica replica =
          replicas.computeIfAbsent(
              Keys.join(window.getModel(), window.getReplica()),
              key -> new Replica(new VerdictSummary(), new ArrayList<>()));
      replica.windows().add(window);
      replica.total().add(window.getCounts());
      total.add(window.getCounts());
    }

    ObjectNode json = JsonNodeFactory.instance.objectNode().put("deployment", deployment);
    var counted =
        windows.stream()
            .map(window -> Span.lasting(window.getStart(), window.getWindowSeconds()))
            .reduce(Span::union);
    // A window is counted whole, so the counts may reach beyond the range.
    json.put(
        "counted_since",
        counted.map(span -> Instant.ofEpochMilli(span.start()).toString()).orElse(null));
    json.put(
        "counted_until",
        counted.map(span -> Instant.ofEpochMilli(span.end()).toString()).orElse(null));
    var shown = counted.map(data -> range.fittedTo(data, query.now()));
    StepSeries.putRange(json, shown);
    long step = shown.map(span -> step(span, windows)).orElse(0L);
    json.put("step_seconds", shown.isPresent() ? (Long) (step / 1000) : null);
    json.set("total", total.json());
    json.put("replicas_seen", replicas.size());
    ArrayNode list = json.putArray("replicas");
    replicas.values().stream()
        .sorted(WORST_FIRST)
        .skip(query.one("skip", text -> Query.whole(text, 0, Integer.MAX_VALUE)).orElse(0))
        .limit(limit)
        .forEach(replica -> list.add(json(replica, step)));
    return json.put("truncated", view.truncated(range, List.of(deployment)));
  }

  /** A whole number of windows, so that none is split. */
  private static long step(Span shown, List<TokenWindow> windows) {
    long window = 1000L * windows.stream().mapToInt(TokenWindow::getWindowSeconds).max().orElse(1);
    long length = Math.max(1000, window);
    return length * (1 + (shown.end() - shown.start()) / (length * MAX_STEPS));
  }

  private static ObjectNode json(Replica replica, long step) {
    NavigableMap<Long, VerdictSummary> steps = new TreeMap<>();
    for (TokenWindow window : replica.windows()) {
      long start = Math.floorDiv(window.getStart().toEpochMilli(), step) * step;
      steps.computeIfAbsent(start, s -> new VerdictSummary()).add(window.getCounts());
      // Left empty if no window follows, and so drawn as a gap.
      steps.computeIfAbsent(start + step, s -> new VerdictSummary());
    }
    TokenWindow any = replica.windows().get(0);
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("model", any.getModel()).put("replica", any.getReplica());
    json.setAll(replica.total().json());
    ArrayNode points = json.putArray("points");
    steps.forEach(
        (start, tally) ->
            points
                .addObject()
                .put("time", Instant.ofEpochMilli(start).toString())
                .setAll(tally.shares()));
    return json;
  }
}
