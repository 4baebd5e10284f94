package io.fleetwatch.app.production;

import static java.util.stream.Collectors.joining;

import io.fleetwatch.app.embedded.Broker;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;

/** A Kafka cluster whose nodes are processes that can be killed. */
final class BrokerProcesses implements AutoCloseable {
  private static final String STARTED = "The broker has started";

  /** A listener of its own for each link, which it advertises under the proxy's port. */
  private record Route(int port, int proxyPort) {}

  private record Node(int id, int port, int controllerPort, Path folder, List<Route> routes) {}

  private final String clusterId = Uuid.randomUuid().toString();
  private final List<Node> nodes;
  private final List<Child> running = new ArrayList<>();

  BrokerProcesses(int count, List<BrokerLink> links) {
    nodes =
        IntStream.rangeClosed(1, count)
            .mapToObj(
                id ->
                    new Node(
                        id,
                        Ports.free(),
                        Ports.free(),
                        Scratch.folder(),
                        links.stream().map(BrokerProcesses::route).toList()))
            .toList();
    nodes.forEach(node -> running.add(launch(node)));
    running.forEach(child -> child.untilLogged(STARTED));
  }

  /** Takes the folder, the cluster id, then settings as name=value. */
  public static void main(String[] args) throws IOException {
    Map<String, String> settings = new HashMap<>();
    List.of(args)
        .subList(2, args.length)
        .forEach(pair -> settings.put(pair.split("=", 2)[0], pair.split("=", 2)[1]));
    Broker.start(Path.of(args[0]), args[1], settings);
    System.out.println(STARTED);
    // Standard input ends when the test's JVM does, however it ends.
    System.in.readAllBytes();
    Runtime.getRuntime().halt(0);
  }

  String addresses() {
    return nodes.stream().map(node -> "127.0.0.1:" + node.port()).collect(joining(","));
  }

  String addressesThrough(int link) {
    return nodes.stream()
        .map(node -> "127.0.0.1:" + node.routes().get(link).proxyPort())
        .collect(joining(","));
  }

  int size() {
    return nodes.size();
  }

  void killAndRestart(int index) {
    running.get(index).kill();
    running.set(index, launch(nodes.get(index)).untilLogged(STARTED));
  }

  @Override
  public void close() {
    running.forEach(Child::close);
  }

  private static Route route(BrokerLink link) {
    int port = Ports.free();
    return new Route(port, link.leadTo(port));
  }

  private static Map<String, Object> listeners(Node node) {
    Map<String, Object> settings =
        new HashMap<>(Broker.listeners(node.port(), node.controllerPort()));
    String advertised = "PLAINTEXT://127.0.0.1:" + node.port();
    String protocols = "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT";
    for (int link = 0; link < node.routes().size(); link++) {
      Route route = node.routes().get(link);
      String start = ",LINK" + link + "://127.0.0.1:";
      settings.put("listeners", settings.get("listeners") + start + route.port());
      advertised += start + route.proxyPort();
      protocols += ",LINK" + link + ":PLAINTEXT";
    }
    settings.put("advertised.listeners", advertised);
    settings.put("listener.security.protocol.map", protocols);
    return settings;
  }

  private Child launch(Node node) {
    Map<String, Object> settings = listeners(node);
    // Whatever has died is given up on in seconds, so that a schedule is short.
    settings.put("group.min.session.timeout.ms", 1000);
    settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", 500);
    settings.put("broker.session.timeout.ms", 4000);
    settings.put("node.id", node.id());
    settings.put(
        "controller.quorum.voters",
        nodes.stream().map(n -> n.id() + "@127.0.0.1:" + n.controllerPort()).collect(joining(",")));
    for (String topic : List.of("default", "offsets.topic", "transaction.state.log")) {
      settings.put(topic + ".replication.factor", nodes.size());
    }
    settings.put("min.insync.replicas", nodes.size() / 2 + 1);
    settings.put("transaction.state.log.min.isr", nodes.size() / 2 + 1);
    List<Object> args = new ArrayList<>(List.of(node.folder(), clusterId));
    settings.forEach((name, value) -> args.add(name + "=" + value));
    return Child.java(List.of("-Xmx768m"), BrokerProcesses.class, args.toArray());
  }
}
