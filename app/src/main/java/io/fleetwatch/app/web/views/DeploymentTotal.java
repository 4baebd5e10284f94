package io.fleetwatch.app.web.views;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.TokenWindow;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A deployment's totals, which are those of its replicas.
 *
 * @param recent its latest windows, since a long past would hide that it has just gone blind
 */
record DeploymentTotal(String deployment, List<TokenTotal> replicas, List<TokenWindow> recent) {
  private static final Duration RECENT = Duration.ofMinutes(15);

  /** Made afresh for each request, since totals change far more often than they are asked for. */
  static View<DeploymentTotal> viewOf(Views views) {
    View<DeploymentTotal> view =
        views.derived(total -> View.Traits.standing(Span.ALL, total.deployment()));
    Map<String, List<TokenWindow>> recent =
        views
            .tokenWindows
            .items(Span.from(views.now().minus(RECENT)), Optional.empty())
            .map(View.Item::value)
            .collect(groupingBy(TokenWindow::getDeployment));
    views
        .replicas
        .items(Span.ALL, Optional.empty())
        .map(View.Item::value)
        .collect(groupingBy(TokenTotal::getDeployment))
        .forEach(
            (name, replicas) ->
                view.put(
                    Keys.join(name),
                    new DeploymentTotal(name, replicas, recent.getOrDefault(name, List.of())),
                    Instant.EPOCH));
    if (views.replicas.truncated(Span.ALL, List.of())) {
      view.lostBefore(Span.ALL.end());
    }
    return view;
  }

  ObjectNode json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("deployment", deployment);
    named(TokenTotal::getModel).sorted().forEach(json.putArray("models")::add);
    json.put("replicas", named(TokenTotal::getReplica).count());
    VerdictSummary tally = new VerdictSummary();
    replicas.forEach(replica -> tally.add(replica.getCounts()));
    VerdictSummary lately = new VerdictSummary();
    recent.forEach(window -> lately.add(window.getCounts()));
    json.set("recent", lately.json());
    Instant lastSeen =
        replicas.stream().map(TokenTotal::getLastSeen).max(Instant::compareTo).orElseThrow();
    return json.put("last_seen", lastSeen.toString()).setAll(tally.json());
  }

  private Stream<String> named(Function<TokenTotal, String> field) {
    return replicas.stream().map(field).filter(Objects::nonNull).distinct();
  }
}
