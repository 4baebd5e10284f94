package io.fleetwatch.app.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.CaptureConfig;
import io.fleetwatch.app.config.DeploymentConfig;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.capture.CaptureFiles;
import io.fleetwatch.producers.capture.CaptureFollower;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Follows the Data Capture files of each deployment that has some, each on its own thread. */
final class CapturePart implements Part {
  private static final long DRAIN_SECONDS = 10;

  private final ScheduledExecutorService threads;
  private final List<AwsClients> clients = new ArrayList<>();
  private final List<CaptureFollower> followers = new ArrayList<>();

  private CapturePart(int deployments) {
    this.threads =
        Executors.newScheduledThreadPool(
            deployments,
            work -> {
              Thread thread = new Thread(work, "fleetwatch-capture");
              thread.setDaemon(true);
              return thread;
            });
  }

  static Part start(Services services) {
    List<DeploymentConfig> captured =
        services.config().deployments().stream().filter(d -> d.capture().isPresent()).toList();
    if (captured.isEmpty()) {
      return Part.NONE;
    }
    CapturePart part = new CapturePart(captured.size());
    try {
      captured.forEach(d -> part.follow(d, d.capture().orElseThrow(), services));
    } catch (IllegalArgumentException e) {
      part.close();
      throw new UserError("Can't follow Data Capture: " + e.getMessage());
    }
    return part;
  }

  @Override
  public void close() {
    followers.forEach(CaptureFollower::stop);
    threads.shutdown();
    try {
      threads.awaitTermination(DRAIN_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    clients.forEach(AwsClients::close);
  }

  private void follow(DeploymentConfig deployment, CaptureConfig capture, Services services) {
    AwsClients aws = new AwsClients(capture.aws().over(services.config().fleets().aws()));
    clients.add(aws);
    Path bookmark =
        services
            .data()
            .resolve("capture")
            .resolve(URLEncoder.encode(deployment.name(), UTF_8) + ".json");
    CaptureFollower follower =
        new CaptureFollower(
            new CaptureFiles(capture.location(), aws),
            capture.lateness(),
            deployment.profile().profile(),
            bookmark,
            services.sink(),
            services.clock(),
            services.meters());
    followers.add(follower);
    var unused =
        threads.scheduleWithFixedDelay(
            follower::poll, 0, capture.interval().toMillis(), TimeUnit.MILLISECONDS);
  }
}
