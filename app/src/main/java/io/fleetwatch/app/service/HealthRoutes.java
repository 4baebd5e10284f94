package io.fleetwatch.app.service;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.web.Api;
import io.fleetwatch.app.web.Reply;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.function.Supplier;

/** The routes that every instance has, whatever its roles. */
final class HealthRoutes {
  private HealthRoutes() {}

  static void addTo(Api api, PrometheusMeterRegistry meters, Supplier<List<String>> waitingFor) {
    // On the event loop, so that workers held up by Kafka can't fail a probe.
    api.router()
        .get("/healthz")
        .handler(
            request ->
                Reply.ok(JsonNodeFactory.instance.objectNode().put("alive", true)).sendTo(request));
    api.router().get("/readyz").handler(request -> readiness(waitingFor.get()).sendTo(request));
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

  private static Reply readiness(List<String> waitingFor) {
    ObjectNode body = JsonNodeFactory.instance.objectNode().put("ready", waitingFor.isEmpty());
    waitingFor.forEach(body.putArray("waiting_for")::add);
    return new Reply(waitingFor.isEmpty() ? 200 : 503, body);
  }
}
