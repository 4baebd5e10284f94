package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.CapacityBacklog;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.PolledFeed;
import io.fleetwatch.producers.fleets.Poller;
import io.fleetwatch.schemas.fleets.FleetId;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The fleets, named or discovered, in one region of one account. */
final class RegionPoller implements Poller {
  private static final Logger LOG = LoggerFactory.getLogger(RegionPoller.class);
  private static final Duration DISCOVERY_INTERVAL = Duration.ofMinutes(5);

  /** Every fleet is billed for, so a careless pattern must not run up a bill without end. */
  static final int MOST_FLEETS = 500;

  /** One rule's search for one kind of fleet, and the fleets that are watched on its account. */
  private record Search(Finder finder, PolledFeed feed, Set<AwsResource> holds) {}

  private final AwsClients aws;
  private final String account;
  private final PollContext context;
  private final MetricReader reader;
  private final Map<AwsResource, AwsFleet> fleets =
      new ConcurrentSkipListMap<>(Comparator.comparing(AwsResource::id));
  private final List<Search> searches = new ArrayList<>();
  private final Map<Finder, Finder.Found> latest = new ConcurrentHashMap<>();

  RegionPoller(AwsClients aws, String account, PollContext context) {
    this.aws = aws;
    this.account = account;
    this.context = context;
    Counter billed =
        Counter.builder("fleetwatch.cloudwatch.billed.metrics")
            .description(
                "Metrics asked of GetMetricData, which AWS bills by the thousand; each further page counts again, so it errs high")
            .tags("account", account, "region", aws.region())
            .register(context.meters());
    this.reader = new MetricReader(aws, billed::increment);
  }

  /** Whether the fleet was not being watched yet. */
  boolean watch(AwsFleetSettings settings) {
    boolean free = context.watch(settings.idIn(aws.region()));
    if (free) {
      fleets.put(settings.resource(), new AwsFleet(settings, aws, context));
    }
    return free;
  }

  /**
   * Adds a rule, before polling starts.
   *
   * @param number tells its meters from other rules'
   */
  void discover(AwsDiscovery rule, int number) {
    for (AwsResource.Kind kind : rule.kinds()) {
      Finder finder = new Finder(rule, kind, aws);
      FleetId label =
          FleetId.newBuilder()
              .setAccount(account)
              .setRegion(aws.region())
              .setResource("discovery/" + number + "/" + kind.word())
              .build();
      PolledFeed feed = context.feed(PolledFeed.Kind.DISCOVERY, label, DISCOVERY_INTERVAL);
      searches.add(new Search(finder, feed, new HashSet<>()));
    }
  }

  @Override
  public List<Runnable> due(PolledFeed.Kind kind) {
    return switch (kind) {
      case DISCOVERY -> dueSearches();
      case METRICS -> dueMetrics();
      default -> dueOfFleets(kind);
    };
  }

  @Override
  public boolean mayWatch(FleetId fleet) {
    return fleet.getAccount().equals(account)
        && fleet.getRegion().equals(aws.region())
        && AwsResource.parse(fleet.getResource())
            .filter(
                resource ->
                    fleets.containsKey(resource)
                        || searches.stream().anyMatch(search -> search.finder().mayFind(resource)))
            .isPresent();
  }

  @Override
  public void close() {
    searches.forEach(search -> search.feed().close());
    fleets.values().forEach(AwsFleet::close);
    aws.close();
  }

  /**
   * In one thread and in order, so that the first rule to match a fleet is the one that holds it.
   */
  private List<Runnable> dueSearches() {
    List<Runnable> due =
        searches.stream().flatMap(s -> s.feed().ifDue(() -> search(s)).stream()).toList();
    return due.isEmpty() ? List.of() : List.of(() -> due.forEach(Runnable::run));
  }

  /** In the order of their ids, in which fleets that share a call are next to each other. */
  private List<Runnable> dueOfFleets(PolledFeed.Kind kind) {
    Descriptions round = new Descriptions(aws, context::now);
    List<Runnable> work = new ArrayList<>();
    List<AwsFleet> due = new ArrayList<>();
    for (AwsFleet fleet : fleets.values()) {
      fleet
          .due(kind, round)
          .ifPresent(
              read -> {
                work.add(read);
                due.add(fleet);
              });
    }
    round.expect(
        due.stream().map(AwsFleet::resource).toList(),
        due.stream().flatMap(fleet -> fleet.alarmNames().stream()).toList());
    return work;
  }

  private List<Runnable> dueMetrics() {
    Instant now = context.now();
    List<AwsSignals.Read> reads =
        fleets.values().stream().flatMap(fleet -> fleet.signals().due(now).stream()).toList();
    Runnable together =
        () -> {
          reader.read(reads.stream().flatMap(read -> read.requests().stream()).toList(), now);
          reads.forEach(read -> read.signals().publish(read, now));
        };
    return reads.isEmpty() ? List.of() : List.of(together);
  }

  private void search(Search search) {
    Finder.Found found = search.finder().find();
    logNewlyDenied(found, latest.put(search.finder(), found));
    retireLost(search, found);
    retireAbandoned();
    for (AwsResource resource : found.fleets()) {
      if (!fleets.containsKey(resource) && context.watchedCount() >= MOST_FLEETS) {
        throw new PollException(
            "Discovery stops at %d fleets, so %s and others are not watched. Narrow the rule"
                .formatted(MOST_FLEETS, resource.id()));
      }
      if (watch(search.finder().settingsOf(resource))) {
        search.holds().add(resource);
        LOG.info("Discovered a fleet: region={} resource={}", aws.region(), resource.id());
      }
    }
  }

  private void retireLost(Search search, Finder.Found found) {
    List<FleetId> retired = new ArrayList<>();
    try {
      for (AwsResource resource : List.copyOf(search.holds())) {
        AwsFleet fleet = fleets.get(resource);
        if (fleet != null && found.rulesOut(resource)) {
          fleet.retire();
          fleets.remove(resource);
          search.holds().remove(resource);
          fleet.close();
          retired.add(fleet.id());
          LOG.info(
              "A fleet is no longer found: region={} resource={}", aws.region(), resource.id());
        }
      }
    } finally {
      context.forget(retired);
    }
  }

  /** Retires the fleets that were polled before a restart, and that no rule finds any more. */
  private void retireAbandoned() {
    for (FleetId fleet : context.promisedButUnwatched()) {
      if (mayWatch(fleet)
          && AwsResource.parse(fleet.getResource()).filter(this::isGone).isPresent()) {
        context.backlog(fleet).publish(CapacityBacklog.retirement(fleet, context.now()));
        LOG.info(
            "A fleet is no longer found: region={} resource={}", aws.region(), fleet.getResource());
      }
    }
  }

  /** Whether every rule that could find it has looked, and has not. */
  private boolean isGone(AwsResource resource) {
    return searches.stream()
        .filter(search -> search.finder().mayFind(resource))
        .map(search -> latest.get(search.finder()))
        .allMatch(found -> found != null && found.rulesOut(resource));
  }

  private void logNewlyDenied(Finder.Found found, Finder.@Nullable Found before) {
    found
        .denied()
        .forEach(
            (resource, refusal) -> {
              if (before == null || !before.denied().containsKey(resource)) {
                LOG.warn(
                    "Discovery skips a resource whose tags it may not read: region={} resource={} cause={}",
                    aws.region(),
                    resource.id(),
                    PollException.describe(refusal));
              }
            });
  }
}
