package io.fleetwatch.app.demo;

import io.fleetwatch.app.service.Services;
import io.fleetwatch.producers.tap.Tap;
import io.fleetwatch.producers.tap.TapSettings;
import io.fleetwatch.simulator.llm.MixedTraffic;
import io.fleetwatch.simulator.llm.SimulatedLlm;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Two replicas of one model take the same mix of greedy and sampled requests, each behind a real
 * tap. One samples a request at its neighbour's temperature.
 */
final class LeakStory implements AutoCloseable {
  static final String HEALTHY = "replica-a";
  static final String LEAKING = "replica-b";

  private static final Duration STEP = Duration.ofMillis(10);
  private static final MixedTraffic ROUND = new MixedTraffic(60, 6, 80, 0.9);

  /** With the pause, about an hour of traffic for whoever leaves the page open. */
  private static final int ROUNDS = 200;

  private static final Duration PAUSE = Duration.ofSeconds(10);

  private final List<SimulatedLlm> servers = new ArrayList<>();
  private final List<Tap> taps = new ArrayList<>();
  private final ExecutorService clients = Executors.newCachedThreadPool();

  LeakStory(Services services) throws IOException {
    for (String replica : List.of(HEALTHY, LEAKING)) {
      SimulatedLlm server = new SimulatedLlm("tiny-chat", 1, STEP);
      servers.add(server);
      server.leak(replica.equals(LEAKING));
      Tap tap =
          Tap.start(
              services.config().deployments().get(0).profile().profile(),
              TapSettings.inFrontOf(server.uri())
                  .with(new TapSettings.Replicas(replica, null, true)),
              services.sink(),
              services.meters(),
              services.clock());
      taps.add(tap);
      clients.execute(() -> drive(URI.create("http://127.0.0.1:" + tap.port())));
    }
  }

  @Override
  public void close() {
    clients.shutdownNow();
    taps.forEach(Tap::close);
    servers.forEach(SimulatedLlm::close);
  }

  private static void drive(URI tap) {
    try {
      for (int round = 0; round < ROUNDS; round++) {
        ROUND.sendTo(tap);
        Thread.sleep(PAUSE.toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
