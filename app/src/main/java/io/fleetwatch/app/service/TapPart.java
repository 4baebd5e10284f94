package io.fleetwatch.app.service;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.DeploymentConfig;
import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.app.config.TapConfig;
import io.fleetwatch.producers.tap.Tap;
import io.fleetwatch.producers.tap.TapSettings;
import io.fleetwatch.producers.tap.TapSettings.Replicas;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every deployment's tap. They are ready once they listen, whatever state Kafka is in. */
final class TapPart implements Part {
  private static final Logger LOG = LoggerFactory.getLogger(TapPart.class);

  private final List<Tap> taps = new ArrayList<>();

  private TapPart() {}

  static Part start(Services services) {
    TapPart part = new TapPart();
    try {
      for (DeploymentConfig deployment : services.config().deployments()) {
        deployment.tap().ifPresent(tap -> part.taps.add(start(services, deployment, tap)));
      }
    } catch (RuntimeException e) {
      part.close();
      throw e;
    }
    return part;
  }

  /** All drain at once, so that shutdown takes one drain time however many there are. */
  @Override
  public void close() {
    Executor ownThread = task -> new Thread(task, "fleetwatch-tap-drain").start();
    taps.stream()
        .map(tap -> CompletableFuture.runAsync(tap::close, ownThread))
        .toList()
        .forEach(CompletableFuture::join);
  }

  private static Tap start(Services services, DeploymentConfig deployment, TapConfig config) {
    TapSettings settings = config.settings(services.data());
    if (deployment.canary().isPresent()) {
      // A canary's requests go past the tap.
      settings =
          settings.with(new Replicas(config.replicas().name(), config.replicas().header(), false));
    }
    try {
      Tap tap =
          Tap.start(
              deployment.profile().profile(),
              settings,
              services.sink(),
              services.meters(),
              services.clock());
      LOG.info(
          "The tap is listening: deployment={} listen={} upstream={}",
          deployment.name(),
          new ListenAddress(config.listen().host(), tap.port()),
          config.upstream().origin());
      return tap;
    } catch (IOException e) {
      throw new UserError(
          e.getMessage() + ". Choose another tap.listen for deployment " + deployment.name() + ".",
          e);
    }
  }
}
