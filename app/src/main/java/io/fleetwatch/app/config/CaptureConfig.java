package io.fleetwatch.app.config;

import io.fleetwatch.producers.capture.CaptureLocation;
import java.time.Duration;
import java.util.Optional;

/**
 * A deployment's {@code capture} block.
 *
 * @param interval between listings
 * @param lateness how long after its folder's hour a file may still arrive
 */
public record CaptureConfig(
    CaptureLocation location, AwsConfig aws, Duration interval, Duration lateness) {
  private static final Duration LONGEST_LATENESS = Duration.ofHours(12);

  static Optional<CaptureConfig> read(Section block) {
    Optional<CaptureLocation> location = block.required("uri", CaptureLocation::parse);
    AwsConfig aws = AwsConfig.read(block);
    Duration interval = block.duration("interval").orElse(Duration.ofSeconds(30));
    Duration lateness = block.duration("lateness").orElse(Duration.ofHours(1));
    if (interval.toSeconds() < 1 || interval.toHours() >= 1) {
      block.problem("interval", "must be at least 1s and under 1h");
    }
    if (lateness.compareTo(LONGEST_LATENESS) > 0) {
      block.problem("lateness", "must be at most 12h");
    }
    return location.map(l -> new CaptureConfig(l, aws, interval, lateness));
  }
}
