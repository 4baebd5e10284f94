package io.fleetwatch.app.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.service.Service;
import io.fleetwatch.app.service.Services;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Patience;
import io.fleetwatch.testing.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.avro.specific.SpecificRecord;
import org.awaitility.core.ThrowingRunnable;

/** A ready instance of the real service, in this JVM, on topics of its own. */
public final class Pipeline implements AutoCloseable {
  /** Generous, since it only bounds how long a failing test takes. */
  public static final Duration PATIENCE = Patience.LIMIT;

  private final Path configFile;
  private final Path data;
  private final Service service;
  private final Committed committed;

  private Pipeline(Path configFile, Path data, Role... roles) {
    this.configFile = configFile;
    this.data = data;
    Set<Role> on = roles.length == 0 ? EnumSet.allOf(Role.class) : Set.of(roles);
    this.service =
        new Service(ConfigFile.read(configFile), data, ListenAddress.ANY_LOOPBACK_PORT, on)
            .givingUpOnFailure();
    try {
      service.start();
      eventually(
          () -> {
            assertThat(service.awaitStop(Duration.ZERO)).isFalse();
            assertThat(service.waitingFor()).isEmpty();
          });
    } catch (RuntimeException e) {
      service.close();
      throw e;
    }
    this.committed = new Committed(cluster());
  }

  /**
   * A new installation on the shared cluster, with this further YAML, and every role unless some
   * are named.
   */
  public static Pipeline start(String yaml, Role... roles) {
    return configured(TestCluster.newInstallation() + yaml, roles);
  }

  /** An instance with exactly this configuration. */
  public static Pipeline configured(String yaml, Role... roles) {
    return new Pipeline(Scratch.file("fleetwatch.yaml", yaml), Scratch.folder(), roles);
  }

  /** An instance with every role on an existing data folder. */
  public static Pipeline onFolder(Path data, String yaml) {
    return new Pipeline(Scratch.file("fleetwatch.yaml", yaml), data);
  }

  /** A second instance of the same installation. */
  public Pipeline another(Role... roles) {
    return new Pipeline(configFile, Scratch.folder(), roles);
  }

  /** Stops this instance, and starts a new one on its data folder and another port. */
  public Pipeline restart(Role... roles) {
    close();
    return new Pipeline(configFile, data, roles);
  }

  /** Repeats assertions until they hold. */
  public static void eventually(ThrowingRunnable assertions) {
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(250))
        .pollInSameThread()
        .untilAsserted(assertions);
  }

  /** For {@code --config}. */
  public Path configFile() {
    return configFile;
  }

  public Services services() {
    return service.services();
  }

  public Cluster cluster() {
    return services().cluster();
  }

  public String url(String path) {
    return service.url() + path;
  }

  public Http.Response get(String path) {
    return Http.get(url(path));
  }

  public Http.Response post(String path, String body) {
    return Http.post(url(path), body);
  }

  /** Publishes to any topic, and waits for the acknowledgement. */
  public <T extends SpecificRecord> void send(Topic<T> topic, T value) {
    services().sink().send(topic, value).join();
  }

  public Committed committed() {
    return committed;
  }

  public <T extends SpecificRecord> List<T> all(Topic<T> topic) {
    return committed.all(topic);
  }

  public <T extends SpecificRecord> List<T> latest(Topic<T> topic) {
    return committed.latest(topic);
  }

  @Override
  public void close() {
    service.close();
  }
}
