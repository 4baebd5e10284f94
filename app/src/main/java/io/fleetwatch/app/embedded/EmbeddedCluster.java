package io.fleetwatch.app.embedded;

import io.fleetwatch.app.config.Endpoints;
import io.vertx.core.Vertx;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A broker and a registry that keep their data in a data folder. Their addresses are known before
 * they start and stay the same when they start again, so their clients never need replacing.
 */
public final class EmbeddedCluster {
  /** The broker is stopped in good order before a write fails halfway. */
  private static final long LEAST_MB_TO_RUN = 8;

  private static final long LEAST_MB_TO_START = 16;
  private static final Duration DISK_CHECK = Duration.ofMillis(500);
  private static final Duration STOPPING = Duration.ofSeconds(60);

  private final Vertx vertx;
  private final DataFolder folder;
  private final int registryPort;
  private final int brokerPort;
  private final int controllerPort;
  private @Nullable Session last;

  public EmbeddedCluster(Vertx vertx, DataFolder folder) {
    this.vertx = vertx;
    this.folder = folder;
    int[] ports = IntStream.generate(Broker::freePort).distinct().limit(3).toArray();
    this.registryPort = ports[0];
    this.brokerPort = ports[1];
    this.controllerPort = ports[2];
  }

  public Endpoints endpoints() {
    return Endpoints.of("127.0.0.1:" + brokerPort, "http://127.0.0.1:" + registryPort);
  }

  /** Starts them in the background. After {@code failed} is called, close the session. */
  public Session start(Consumer<Throwable> failed) {
    if (last != null && last.thread.isAlive()) {
      throw new KafkaException(
          "The broker that failed has not stopped, and two must not share a folder. Restart Fleetwatch");
    }
    requireRoom(LEAST_MB_TO_START);
    last = new Session(failed);
    last.thread.start();
    return last;
  }

  private void requireRoom(long megabytes) {
    File disk = folder.path().toFile();
    long free = disk.getUsableSpace() >> 20;
    // A file system that does not tell its size reports 0 for both.
    if (free < megabytes && disk.getTotalSpace() > 0) {
      throw new KafkaException(
          "The disk of %s is full: %d MB are free, and the broker needs %d MB"
              .formatted(disk, free, LEAST_MB_TO_START));
    }
  }

  /** The broker and registry from one start to one stop, both of which its thread carries out. */
  public final class Session implements AutoCloseable {
    private final Thread thread = new Thread(this::run, "embedded-broker");
    private final CountDownLatch closing = new CountDownLatch(1);
    private final AtomicBoolean halted = new AtomicBoolean();
    private final Consumer<Throwable> failed;
    private volatile boolean up;

    private Session(Consumer<Throwable> failed) {
      this.failed = failed;
    }

    public boolean isUp() {
      return up;
    }

    @Override
    public void close() {
      closing.countDown();
      try {
        thread.join(STOPPING.toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    @SuppressWarnings("try") // The servers only need to keep running.
    private void run() {
      Runnable onExit = this::halt;
      KafkaExits.listen(onExit);
      try (Registry registry = new Registry(vertx, folder.resolve("registry.json"), registryPort);
          Broker broker =
              Broker.start(
                  folder.resolve("kafka"),
                  Uuid.randomUuid().toString(),
                  Broker.listeners(brokerPort, controllerPort))) {
        serve();
      } catch (Throwable e) {
        failed.accept(e);
      } finally {
        KafkaExits.forget(onExit);
        if (halted.get()) {
          demandRecovery();
        }
      }
    }

    private void serve() {
      try {
        folder.announce(endpoints());
        up = true;
        while (!closing.await(DISK_CHECK.toMillis(), TimeUnit.MILLISECONDS)) {
          requireRoom(LEAST_MB_TO_RUN);
        }
      } catch (RuntimeException e) {
        failed.accept(e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } finally {
        up = false;
      }
    }

    /**
     * The interrupt ends the broker's wait for its controller, whether it is starting or stopping.
     * That controller may be dead, and the wait would last for minutes.
     */
    private void halt() {
      if (!halted.getAndSet(true)) {
        failed.accept(whyItHalted());
        thread.interrupt();
      }
    }

    private KafkaException whyItHalted() {
      try {
        requireRoom(LEAST_MB_TO_RUN);
        return new KafkaException(
            "The broker stopped itself, as it does when it can't use its files in "
                + folder.resolve("kafka")
                + ". Kafka's own ERROR lines in the log name the fault");
      } catch (KafkaException full) {
        return full;
      }
    }

    /** Without this file, the next broker checks its logs as it would after a crash. */
    private void demandRecovery() {
      try {
        Files.deleteIfExists(folder.resolve("kafka").resolve(".kafka_cleanshutdown"));
      } catch (IOException expected) {
        // A folder that refuses this has also refused the file.
      }
    }
  }
}
