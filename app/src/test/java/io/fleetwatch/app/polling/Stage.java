package io.fleetwatch.app.polling;

import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.producers.fleets.FleetPollers;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.simulator.SimulatedClock;
import io.fleetwatch.simulator.aws.LoopbackAws;
import io.fleetwatch.simulator.aws.LoopbackAws.Call;
import io.fleetwatch.simulator.aws.LoopbackAws.Reply;
import io.fleetwatch.simulator.aws.SimulatedAws;
import io.fleetwatch.simulator.fleets.SimulatedFleet;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** Real pollers and the real SDK, between a simulated AWS and a recording sink, on one clock. */
public final class Stage implements AutoCloseable {
  static final Duration STEP = Duration.ofSeconds(10);

  final SimulatedClock clock;
  public final List<SimulatedFleet> fleets = new CopyOnWriteArrayList<>();
  final SimulatedAws simulated;
  final RecordingSink sink = new RecordingSink();
  final SimpleMeterRegistry meters = new SimpleMeterRegistry();

  /** Answers, by action, that take the place of the fallback's. */
  public final Map<String, Function<Call, Reply>> answers = new ConcurrentHashMap<>();

  public volatile Function<Call, Reply> fallback;
  FleetPollers pollers;

  private final List<Call> calls = new CopyOnWriteArrayList<>();
  private final Vertx vertx =
      Vertx.vertx(
          new VertxOptions()
              .setEventLoopPoolSize(1)
              .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
  private final LoopbackAws aws;

  public Stage(Instant start) {
    clock = new SimulatedClock(start);
    simulated = new SimulatedAws(clock, fleets);
    fallback = simulated;
    aws =
        new LoopbackAws(
            vertx,
            call -> {
              calls.add(call);
              return answers.getOrDefault(call.action(), fallback).apply(call);
            });
  }

  static String awsBlock(URI endpoint) {
    return """
    aws: {region: us-east-1, endpoint: "%s", access_key_id: stand-in, secret_access_key: stand-in}
    """
        .formatted(endpoint);
  }

  /** The YAML, after an {@code aws} block that leads here. */
  String yaml(String yaml) {
    return awsBlock(aws.endpoint()) + yaml;
  }

  /** Where {@link #fallback} answers. */
  URI endpoint() {
    return aws.endpoint();
  }

  public Config config(String yaml) {
    return ConfigFile.parse(yaml(yaml));
  }

  /** Starts pollers, in place of any before them, which learn what has been published. */
  void start(String yaml) {
    stop();
    pollers = new FleetPollers(config(yaml).fleets().sources(), sink, clock, meters);
    sink.all(Topics.METRICS).forEach(pollers::recall);
    sink.all(Topics.ACTIVITIES).forEach(pollers::recall);
    sink.all(Topics.CAPACITY).forEach(pollers::recall);
  }

  /** Polls now, and at each step until the time has passed. */
  void pollFor(Duration time) {
    Instant end = clock.instant().plus(time);
    pollers.pollDue();
    while (clock.instant().isBefore(end)) {
      pollAfter(STEP);
    }
  }

  void pollAfter(Duration time) {
    clock.advance(time);
    pollers.pollDue();
  }

  List<Call> calls(String action) {
    return calls.stream().filter(call -> call.action().equals(action)).toList();
  }

  double failures(String feed, String reason) {
    return meters
        .get("fleetwatch.poll.failures")
        .tags("feed", feed, "reason", reason)
        .counter()
        .count();
  }

  double staleness(String feed, String resource) {
    return meters
        .get("fleetwatch.poll.staleness")
        .tags("feed", feed, "resource", resource)
        .gauge()
        .value();
  }

  @Override
  public void close() {
    stop();
    aws.close();
    vertx.close().await();
  }

  private void stop() {
    if (pollers != null) {
      pollers.close();
    }
  }
}
