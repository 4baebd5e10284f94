package io.fleetwatch.bench;

import io.fleetwatch.app.embedded.Broker;
import io.vertx.core.http.HttpServer;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** From a bad token leaving the server, through the tap, the audit and the notifier, to a hook. */
final class WebhookDelay {
  private static final int WARM_UPS = 3;

  /** Past the middle, so that each reply has one. */
  private static final int BAD_POSITION = ChatExchange.TOKENS / 2 + 1;

  private final Map<String, CompletableFuture<Long>> heard = new ConcurrentHashMap<>();

  private WebhookDelay() {}

  static void measure(BenchCluster lab, RunSize scale, BenchReport report) throws Exception {
    new WebhookDelay().run(lab, scale, report);
  }

  private void run(BenchCluster lab, RunSize scale, BenchReport report) throws Exception {
    HttpServer hook =
        lab.vertx()
            .createHttpServer()
            .requestHandler(
                request ->
                    request.bodyHandler(
                        body -> {
                          JsonObject labels = body.toJsonObject().getJsonObject("labels");
                          arrival(labels.getString("model", "")).complete(System.nanoTime());
                          request.response().end();
                        }))
            .listen(0, "127.0.0.1")
            .await();
    int port = Broker.freePort();
    String alerts = "alerts: {webhook: [\"http://127.0.0.1:%d/\"]}".formatted(hook.actualPort());
    try (StreamLoad load = new StreamLoad();
        MeasuredProcess serve =
            lab.serve(
                lab.site("webhook", List.of()),
                "tap,streams,notify",
                TapComparison.deployment(port, load.port()) + alerts)) {
      Samples millis = new Samples();
      for (int leak = -WARM_UPS; leak < scale.leaks(); leak++) {
        // Each leak is another model's, and so a new alert.
        String model = "model" + leak;
        load.serve(model, BAD_POSITION);
        long left = load.run(port, 1, Duration.ZERO).lastBad();
        double delay = (arrival(model).get(2, TimeUnit.MINUTES) - left) / 1e6;
        if (leak >= 0) {
          millis.add(delay);
        }
      }
      report.figure("bad_token_to_webhook_ms", millis);
      report.figure("peak_resident_mb.serve", Samples.of(serve.peakMegabytes()));
    } finally {
      hook.close().await();
    }
  }

  private CompletableFuture<Long> arrival(String model) {
    return heard.computeIfAbsent(model, name -> new CompletableFuture<>());
  }
}
