package io.fleetwatch.app.web.views;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.audit.TokenTotal;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A deployment's totals, which are those of its replicas. */
record DeploymentTotal(String deployment, List<TokenTotal> replicas) {
  /** Made afresh for each request, since totals change far more often than they are asked for. */
  static View<DeploymentTotal> viewOf(Views views) {
    View<DeploymentTotal> view =
        views.derived(total -> View.Traits.standing(Span.ALL, total.deployment()));
    views
        .replicas
        .items(Span.ALL, Optional.empty())
        .map(View.Item::value)
        .collect(groupingBy(TokenTotal::getDeployment))
        .forEach(
            (name, replicas) ->
                view.put(Keys.join(name), new DeploymentTotal(name, replicas), Instant.EPOCH));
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
    Instant lastSeen =
        replicas.stream().map(TokenTotal::getLastSeen).max(Instant::compareTo).orElseThrow();
    return json.put("last_seen", lastSeen.toString()).setAll(tally.json());
  }

  private Stream<String> named(Function<TokenTotal, String> field) {
    return replicas.stream().map(field).filter(Objects::nonNull).distinct();
  }
}
