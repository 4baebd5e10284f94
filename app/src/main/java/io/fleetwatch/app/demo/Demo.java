package io.fleetwatch.app.demo;

import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.app.embedded.TemporaryFolder;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.service.Service;
import io.fleetwatch.app.service.Services;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import org.apache.kafka.common.KafkaException;

/** The real service on a throwaway folder, fed by simulations through the real producers. */
public final class Demo {
  private static final String CONFIG =
      """
      topics: {token_partitions: 2, partitions: 2}
      deployments:
        - {name: chat, engine: vllm, defaults: {}}
        - %s
      """;
  private static final Duration PATIENCE = Duration.ofMinutes(4);

  private final TemporaryFolder folder = TemporaryFolder.create("fleetwatch-demo-");
  private final DriftStory drift = new DriftStory();
  private final Service service;
  private final PrintWriter out;

  public Demo(ListenAddress listen, PrintWriter out) {
    this.service =
        new Service(
                ConfigFile.parse(CONFIG.formatted(drift.config())),
                folder.path(),
                listen,
                EnumSet.allOf(Role.class))
            .givingUpOnFailure();
    this.out = out;
  }

  /** Tells the story and then, unless {@code once}, keeps the page live until stopped. */
  public void run(boolean once) {
    out.println("Fleetwatch demo. All data is simulated, and no AWS account is used.");
    out.println("Starting a real Kafka broker, a schema registry and the topologies...");
    try (folder;
        drift;
        service) {
      service.start();
      if (service.awaitReady()) {
        out.printf("The live page is at %s%n%n", service.url());
        tell(service.services(), once);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void stop() {
    service.stop();
  }

  @SuppressWarnings("try") // The stories only need to keep running.
  private void tell(Services services, boolean once) throws IOException {
    try (Narrator narrator = new Narrator(services.cluster(), out);
        LeakStory leak = new LeakStory(services);
        FleetStory fleets = FleetStory.play(services)) {
      StudyStory.publish(
          folder.path().resolve("study"), services.clock().instant(), services.sink());
      if (!awaitEnding(narrator)) {
        return;
      }
      narrator.conclude();
      out.println(
          once
              ? "The story is told. Run it without --once to explore the page."
              : "The story is told. The page stays live at " + service.url() + " until Ctrl-C.");
      if (!once) {
        service.awaitStop();
      }
    }
  }

  /** Returns false if it was stopped first. */
  private boolean awaitEnding(Narrator narrator) {
    Instant deadline = Instant.now().plus(PATIENCE);
    for (List<String> untold = narrator.untold(); !untold.isEmpty(); untold = narrator.untold()) {
      if (Instant.now().isAfter(deadline)) {
        throw new KafkaException("The output topics never showed " + String.join(", ", untold));
      }
      if (service.awaitStop(Duration.ofMillis(100))) {
        return false;
      }
    }
    return true;
  }
}
