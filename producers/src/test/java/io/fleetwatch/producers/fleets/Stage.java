package io.fleetwatch.producers.fleets;

import io.fleetwatch.producers.RecordingSink;
import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.aws.AwsDiscovery;
import io.fleetwatch.producers.fleets.aws.AwsFleetSettings;
import io.fleetwatch.producers.fleets.aws.AwsSource;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.testing.AwsStage;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Real pollers and the real SDK, between a simulated AWS and a recording sink, on one clock. */
public final class Stage extends AwsStage {
  public static final Duration STEP = Duration.ofSeconds(10);

  public final RecordingSink sink = new RecordingSink();
  public final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  public FleetPollers pollers;

  public Stage(Instant start) {
    super(start);
  }

  public AwsAccess access() {
    return AwsAccess.standIn(REGION, endpoint());
  }

  /** A fleet of which configuration gives only the id. */
  public AwsFleetSettings fleet(String resource) {
    return fleet(resource, access(), AwsSource.USUAL);
  }

  public AwsFleetSettings fleet(String resource, AwsAccess access, FleetOptions options) {
    return new AwsFleetSettings(AwsResource.parse(resource).orElseThrow(), access, options);
  }

  /** A rule that finds SageMaker variants. */
  public AwsDiscovery variants(String name, Map<String, String> tags) {
    return new AwsDiscovery(
        access(), Set.of(AwsResource.Kind.VARIANT), name, tags, AwsSource.USUAL);
  }

  public static AwsSource source(List<AwsFleetSettings> named, List<AwsDiscovery> rules) {
    return new AwsSource(named, rules, AwsSource.MOST_CALLS_PER_SECOND);
  }

  public void start(String... resources) {
    start(source(Stream.of(resources).map(this::fleet).toList(), List.of()));
  }

  public void start(AwsFleetSettings... named) {
    start(source(List.of(named), List.of()));
  }

  public void start(AwsDiscovery... rules) {
    start(source(List.of(), List.of(rules)));
  }

  /** Starts pollers, in place of any before them, which learn what has been published. */
  public void start(FleetSource source) {
    stop();
    pollers = new FleetPollers(List.of(source), sink, clock, meters);
    sink.all(Topics.METRICS).forEach(pollers::recall);
    sink.all(Topics.ACTIVITIES).forEach(pollers::recall);
    sink.all(Topics.CAPACITY).forEach(pollers::recall);
  }

  /** Polls now, and at each step until the time has passed. */
  public void pollFor(Duration time) {
    Instant end = clock.instant().plus(time);
    pollers.pollDue();
    while (clock.instant().isBefore(end)) {
      pollAfter(STEP);
    }
  }

  public void pollAfter(Duration time) {
    clock.advance(time);
    pollers.pollDue();
  }

  public double failures(String feed, String reason) {
    return meters
        .get("fleetwatch.poll.failures")
        .tags("feed", feed, "reason", reason)
        .counter()
        .count();
  }

  public double staleness(String feed, String resource) {
    return meters
        .get("fleetwatch.poll.staleness")
        .tags("feed", feed, "resource", resource)
        .gauge()
        .value();
  }

  @Override
  public void close() {
    stop();
    super.close();
  }

  private void stop() {
    if (pollers != null) {
      pollers.close();
    }
  }
}
