package io.fleetwatch.app.service;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.web.Api;
import io.fleetwatch.app.web.ApiError;
import io.fleetwatch.app.web.Reply;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.ext.web.RoutingContext;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** The routes that every instance has, whatever its roles. */
record HealthRoutes(
    Api api, Set<Role> roles, Supplier<Health> whole, Function<Role, Health> ofRole) {
  void add(PrometheusMeterRegistry meters) {
    // On the event loop, so that workers held up by Kafka can't fail a probe.
    api.router()
        .get("/healthz")
        .handler(
            request ->
                Reply.ok(JsonNodeFactory.instance.objectNode().put("alive", true)).sendTo(request));
    api.router().get("/readyz").handler(request -> readiness(whole.get(), request));
    api.router()
        .get("/readyz/:role")
        .handler(request -> readiness(ofRole.apply(role(request)), request));
    api.router()
        .get("/api/v1/health")
        .handler(request -> Reply.ok(json(whole.get(), request)).sendTo(request));
    api.router()
        .get("/metrics")
        .blockingHandler(
            request ->
                request
                    .response()
                    .putHeader("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
                    .end(meters.scrape()),
            false);
  }

  private Role role(RoutingContext request) {
    return roles.stream()
        .filter(role -> role.word().equals(request.pathParam("role")))
        .findFirst()
        .orElseThrow(
            () ->
                new ApiError(
                    404,
                    "This instance has no such role. It runs: "
                        + roles.stream().sorted().map(Role::word).collect(joining(", "))));
  }

  private void readiness(Health now, RoutingContext request) {
    new Reply(now.isReady() ? 200 : 503, json(now, request)).sendTo(request);
  }

  private ObjectNode json(Health now, RoutingContext request) {
    ObjectNode body = JsonNodeFactory.instance.objectNode().put("ready", now.isReady());
    now.waitingFor().forEach(body.putArray("waiting_for")::add);
    ArrayNode down = body.putArray("down");
    for (PartFailure failure : now.down()) {
      down.addObject()
          .put("part", failure.part())
          .put("since", failure.since().truncatedTo(ChronoUnit.SECONDS).toString())
          .put("summary", failure.summary())
          .put(
              "cause",
              api.mayReadData(request)
                  ? failure.cause()
                  : "Send the API's token, or read the log, to see the cause")
          .put("remedy", failure.remedy());
    }
    return body;
  }
}
