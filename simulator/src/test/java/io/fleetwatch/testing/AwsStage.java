package io.fleetwatch.testing;

import io.fleetwatch.simulator.SimulatedClock;
import io.fleetwatch.simulator.aws.LoopbackAws;
import io.fleetwatch.simulator.aws.LoopbackAws.Call;
import io.fleetwatch.simulator.aws.LoopbackAws.Reply;
import io.fleetwatch.simulator.aws.SimulatedAws;
import io.fleetwatch.simulator.fleets.AccountFleet;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** A simulated AWS on loopback, whose clock, fleets and answers a test may change. */
public class AwsStage implements AutoCloseable {
  public static final String REGION = "us-east-1";

  public final SimulatedClock clock;
  public final List<AccountFleet> fleets = new CopyOnWriteArrayList<>();
  public final SimulatedAws simulated;

  /** Answers, by action, that take the place of the fallback's. */
  public final Map<String, Function<Call, Reply>> answers = new ConcurrentHashMap<>();

  public volatile Function<Call, Reply> fallback;

  private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
  private final Vertx vertx =
      Vertx.vertx(
          new VertxOptions()
              .setEventLoopPoolSize(1)
              .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
  private final LoopbackAws aws;

  public AwsStage(Instant start) {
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

  public static String awsBlock(URI endpoint) {
    return """
    aws: {region: us-east-1, endpoint: "%s", access_key_id: stand-in, secret_access_key: stand-in,
      calls_per_second: 10000}
    """
        .formatted(endpoint);
  }

  /** The YAML, after an {@code aws} block that leads here. */
  public String yaml(String yaml) {
    return awsBlock(aws.endpoint()) + yaml;
  }

  /** Where {@link #fallback} answers. */
  public URI endpoint() {
    return aws.endpoint();
  }

  public List<Call> calls() {
    return List.copyOf(calls);
  }

  public List<Call> calls(String action) {
    return calls.stream().filter(call -> call.action().equals(action)).toList();
  }

  @Override
  public void close() {
    aws.close();
    vertx.close().await();
  }
}
