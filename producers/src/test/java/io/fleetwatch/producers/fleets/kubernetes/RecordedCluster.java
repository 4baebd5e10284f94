package io.fleetwatch.producers.fleets.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.fleetwatch.producers.RecordingSink;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.FleetPollers;
import io.fleetwatch.producers.fleets.prometheus.SignalQueries;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.simulator.SimulatedClock;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Scratch;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Real pollers and the real client, before a server that answers with scenes from {@code
 * kubernetes/scenes.jsonl}. It has no watches, so only polls see changes.
 *
 * <p>A scene is one workload as Kubernetes 1.34 gave it at a moment, on the control plane of {@code
 * .ci/real}, whose HPAs synced every 5 s. Pod specs, annotations, uids, and managed fields other
 * than {@code spec.replicas} are left out.
 */
final class RecordedCluster implements AutoCloseable {
  static final String HPAS = "/apis/autoscaling/v2/namespaces/llm/horizontalpodautoscalers";
  static final String SCALED_OBJECTS = "/apis/keda.sh/v1alpha1/namespaces/llm/scaledobjects";
  static final String PODS = "/api/v1/namespaces/llm/pods";

  final SimulatedClock clock = new SimulatedClock(Instant.parse("2026-12-25T19:32:55Z"));
  final RecordingSink sink = new RecordingSink();
  final Map<String, String> bodies = new ConcurrentHashMap<>();
  final Map<String, Integer> refusals = new ConcurrentHashMap<>();
  final List<String> requests = new CopyOnWriteArrayList<>();
  private final HttpServer server;
  private FleetPollers pollers;

  RecordedCluster() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::answer);
    server.start();
    serveKind("apps/v1", "Deployment", "deployments");
  }

  static ObjectNode scene(String name) {
    try (InputStream in = RecordedCluster.class.getResourceAsStream("/kubernetes/scenes.jsonl")) {
      return (ObjectNode)
          new String(in.readAllBytes(), UTF_8)
              .lines()
              .map(Http::parse)
              .filter(scene -> scene.path("name").asText().equals(name))
              .findFirst()
              .orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The scene, with the field at a pointer set to some JSON. */
  static ObjectNode with(ObjectNode scene, String pointer, String json) {
    int last = pointer.lastIndexOf('/');
    scene.withObject(pointer.substring(0, last)).set(pointer.substring(last + 1), Http.parse(json));
    return scene;
  }

  void serveKind(String apiVersion, String kind, String plural) {
    bodies.put(
        "/apis/" + apiVersion,
        """
        {"resources": [{"name": "%2$s/status", "kind": "%1$s"}, {"name": "%2$s", "kind": "%1$s"}]}"""
            .formatted(kind, plural));
  }

  /** Serves the scene, and gives its fleet. */
  HpaFleet show(JsonNode scene) {
    String name = scene.at("/hpa/metadata/name").asText();
    String target =
        "/apis/apps/v1/namespaces/llm/deployments/"
            + scene.at("/deployment/metadata/name").asText();
    bodies.put(HPAS, "{\"items\": [" + scene.path("hpa") + "]}");
    bodies.put(HPAS + "/" + name, scene.path("hpa").toString());
    bodies.put(target, scene.path("deployment").toString());
    bodies.put(target + "/scale", scene.path("scale").toString());
    bodies.put(PODS, "{\"items\": " + scene.path("pods") + "}");
    return new HpaFleet("llm", name, settings(null));
  }

  HpaSettings settings(SignalQueries prometheus) {
    Path kubeconfig =
        Scratch.file(
            "kubeconfig",
            """
            apiVersion: v1
            kind: Config
            current-context: test
            contexts: [{name: test, context: {cluster: test, user: test}}]
            clusters: [{name: test, cluster: {server: "http://127.0.0.1:%d"}}]
            users: [{name: test, user: {token: test}}]
            """
                .formatted(server.getAddress().getPort()));
    Duration second = Duration.ofSeconds(1);
    return new HpaSettings(
        new ClusterAccess(kubeconfig, null),
        "",
        Duration.ofSeconds(5),
        HpaSettings.USUAL_TOLERANCE,
        FleetOptions.every(second, second, second),
        prometheus,
        Map.of());
  }

  /** Starts to watch the scene's fleet, and polls it once. */
  void watch(JsonNode scene) {
    start(new KubernetesSource(List.of(show(scene)), List.of()));
  }

  /** Starts pollers, in place of any before them, which learn what has been published. */
  void start(KubernetesSource source) {
    stop();
    pollers = new FleetPollers(List.of(source), sink, clock, new SimpleMeterRegistry());
    sink.all(Topics.CAPACITY).forEach(pollers::recall);
    pollers.pollDue();
  }

  /** Polls the scene at the time that it was recorded. */
  void play(JsonNode scene) {
    show(scene);
    pollAfter(Duration.between(clock.instant(), Instant.parse(scene.path("time").asText())));
  }

  void pollAfter(Duration time) {
    clock.advance(time);
    pollers.pollDue();
  }

  CapacityPoll lastPoll() {
    return sink.polls().get(sink.polls().size() - 1);
  }

  FleetPolicy policy() {
    return sink.last(Topics.CAPACITY).getPolicy();
  }

  @Override
  public void close() {
    stop();
    server.stop(0);
  }

  private void stop() {
    if (pollers != null) {
      pollers.close();
    }
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      requests.add(exchange.getRequestURI().toString());
      boolean watch = String.valueOf(exchange.getRequestURI().getQuery()).contains("watch=true");
      int status = watch ? 403 : refusals.getOrDefault(path, bodies.containsKey(path) ? 200 : 404);
      byte[] body = (status == 200 ? bodies.get(path) : "{}").getBytes(UTF_8);
      exchange.getResponseHeaders().set("Location", "/elsewhere");
      exchange.getResponseHeaders().set("Connection", "close");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
