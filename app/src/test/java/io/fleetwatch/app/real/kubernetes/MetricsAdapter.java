package io.fleetwatch.app.real.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.fleetwatch.testing.Certificate;
import io.fleetwatch.testing.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.DoubleSupplier;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * Serves the external, custom and resource metrics APIs behind the API server. A metric is a total.
 * Where an HPA asks for it by pod, the app's ready pods share it evenly. An app's CPU is the metric
 * {@code APP-cpu}, in cores.
 */
public final class MetricsAdapter implements AutoCloseable {
  private static final String EXTERNAL = "external.metrics.k8s.io";
  private static final String CUSTOM = "custom.metrics.k8s.io";
  private static final String RESOURCE = "metrics.k8s.io";

  private final Map<String, DoubleSupplier> totals = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Kubelet kubelet;
  private final HttpsServer server;

  MetricsAdapter(Kubelet kubelet) {
    this.kubelet = kubelet;
    try {
      char[] password = Certificate.PASSWORD.toCharArray();
      KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
      keys.init(KeyStore.getInstance(Certificate.LOOPBACK.store().toFile(), password), password);
      SSLContext tls = SSLContext.getInstance("TLS");
      tls.init(keys.getKeyManagers(), null, null);
      server =
          HttpsServer.create(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), Ports.free()), 0);
      server.setHttpsConfigurator(new HttpsConfigurator(tls));
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    server.createContext("/apis/", this::answer);
    server.setExecutor(threads);
    server.start();
  }

  public void set(String metric, double total) {
    follow(metric, () -> total);
  }

  /** Takes the metric from something live, such as a server under load, at each read. */
  public void follow(String metric, DoubleSupplier total) {
    totals.put(metric, total);
  }

  /** Reads of the metric fail until it is set again. */
  public void fail(String metric) {
    totals.remove(metric);
  }

  /** Where an HPA reads an external metric. */
  public static String externalPath(String namespace, String metric) {
    return "/apis/%s/v1beta1/namespaces/%s/%s".formatted(EXTERNAL, namespace, metric);
  }

  String manifests() {
    String service =
        """
        apiVersion: v1
        kind: Service
        metadata: {name: adapter, namespace: default}
        spec: {type: ExternalName, externalName: localhost}
        """;
    return List.of(EXTERNAL, CUSTOM, RESOURCE).stream()
        .map(
            group ->
                """
                ---
                apiVersion: apiregistration.k8s.io/v1
                kind: APIService
                metadata: {name: v1beta1.%1$s}
                spec:
                  group: %1$s
                  version: v1beta1
                  service: {name: adapter, namespace: default, port: %2$d}
                  insecureSkipTLSVerify: true
                  groupPriorityMinimum: 100
                  versionPriority: 100
                """
                    .formatted(group, server.getAddress().getPort()))
        .collect(joining("", service, ""));
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      List<String> path = List.of(exchange.getRequestURI().getPath().split("/"));
      String group = path.get(2);
      if (path.size() <= 4) {
        send(exchange, 200, discovery(group));
        return;
      }
      String app =
          String.valueOf(exchange.getRequestURI().getQuery()).replaceAll(".*app=([\\w-]+).*", "$1");
      String metric = group.equals(RESOURCE) ? app + "-cpu" : path.get(path.size() - 1);
      DoubleSupplier total = totals.get(metric);
      if (total == null) {
        send(
            exchange,
            500,
            """
            {"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": 500,
             "message": "the metrics store is down"}""");
      } else {
        send(exchange, 200, values(path, app, metric, total.getAsDouble()));
      }
    }
  }

  private String values(List<String> path, String app, String metric, double total) {
    String group = path.get(2);
    String namespace = path.get(5);
    boolean byPod = !group.equals(EXTERNAL) && path.get(6).equals("pods");
    List<String> names = byPod ? kubelet.ready(app) : List.of(path.get(path.size() - 2));
    String item =
        switch (group) {
          case EXTERNAL ->
              """
              {"metricName": "%3$s", "timestamp": "%4$s", "value": "%5$dm"}""";
          case CUSTOM ->
              """
              {"describedObject": {"name": "%1$s", "namespace": "%2$s"},
               "metricName": "%3$s", "timestamp": "%4$s", "value": "%5$dm"}""";
          default ->
              """
              {"metadata": {"name": "%1$s", "namespace": "%2$s"}, "timestamp": "%4$s",
               "window": "1s", "containers": [{"name": "server", "usage": {"cpu": "%5$dm"}}]}""";
        };
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    long each = Math.round(total * 1000 / names.size());
    return """
        {"kind": "%sList", "apiVersion": "%s/v1beta1", "metadata": {}, "items": [%s]}"""
        .formatted(
            kindIn(group),
            group,
            names.stream()
                .map(name -> item.formatted(name, namespace, metric, now, each))
                .collect(joining(",")));
  }

  private static String discovery(String group) {
    return """
        {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": "%s/v1beta1", "resources": [
          {"name": "values", "singularName": "", "namespaced": true, "kind": "%s", "verbs": ["get"]}]}"""
        .formatted(group, kindIn(group));
  }

  private static String kindIn(String group) {
    return switch (group) {
      case EXTERNAL -> "ExternalMetricValue";
      case CUSTOM -> "MetricValue";
      default -> "PodMetrics";
    };
  }

  private static void send(HttpExchange exchange, int status, String json) throws IOException {
    byte[] body = json.getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
  }
}
