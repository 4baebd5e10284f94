package io.fleetwatch.producers.fleets.kubernetes;

import static java.util.stream.Collectors.toSet;

import io.fleetwatch.producers.fleets.CapacityBacklog;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.PolledFeed;
import io.fleetwatch.producers.fleets.Poller;
import io.fleetwatch.schemas.fleets.FleetId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The fleets in one cluster, named and discovered. */
final class ClusterPoller implements Poller {
  static final int MOST_FLEETS = 500;

  private static final Logger LOG = LoggerFactory.getLogger(ClusterPoller.class);
  private static final Duration SEARCH_INTERVAL = Duration.ofMinutes(1);
  private static final Duration WATCH_CHECK_INTERVAL = Duration.ofSeconds(2);
  private static final Duration LEASE_LIFETIME = Duration.ofSeconds(5);

  private final ApiServer api;
  private final PollContext context;
  private final Set<FleetId> named = new HashSet<>();
  private final Map<FleetId, FleetWatcher> fleets = new ConcurrentHashMap<>();
  private final Map<HpaDiscovery, PolledFeed> searches = new LinkedHashMap<>();
  private final Map<HpaDiscovery, List<HpaFleet>> found = new HashMap<>();
  private final Watches watches;
  private final PolledFeed watchFeed;
  private final Object leaseLock = new Object();
  private @Nullable ControllerLease lease;
  private Instant leaseRead = Instant.MIN;

  ClusterPoller(
      ApiServer api, List<HpaFleet> named, List<HpaDiscovery> rules, PollContext context) {
    this.api = api;
    this.context = context;
    this.watches = new Watches(api, change -> fleets.values().forEach(f -> f.changed(change)));
    for (HpaFleet fleet : named) {
      this.named.add(fleet.id());
      watch(fleet);
    }
    for (HpaDiscovery rule : rules) {
      searches.computeIfAbsent(
          rule, r -> feed(r.settings(), "discovery/" + searches.size() + "/hpa", SEARCH_INTERVAL));
    }
    HpaSettings any = named.isEmpty() ? rules.get(0).settings() : named.get(0).settings();
    this.watchFeed = feed(any, "watches", WATCH_CHECK_INTERVAL);
  }

  @Override
  public List<Runnable> due(PolledFeed.Kind kind) {
    if (kind != PolledFeed.Kind.DISCOVERY) {
      return fleets.values().stream().flatMap(fleet -> fleet.due(kind).stream()).toList();
    }
    List<Runnable> due = new ArrayList<>();
    searches.forEach((rule, feed) -> feed.ifDue(() -> search(rule)).ifPresent(due::add));
    watchFeed.ifDue(this::keepWatches).ifPresent(due::add);
    return due;
  }

  @Override
  public boolean mayWatch(FleetId fleet) {
    return named.contains(fleet) || searches.keySet().stream().anyMatch(r -> r.mayFind(fleet));
  }

  @Override
  public void close() {
    watches.close();
    watchFeed.close();
    searches.values().forEach(PolledFeed::close);
    fleets.values().forEach(FleetWatcher::close);
    api.close();
  }

  private PolledFeed feed(HpaSettings settings, String resource, Duration interval) {
    FleetId label =
        FleetId.newBuilder().setRegion(settings.cluster()).setResource(resource).build();
    return context.feed(PolledFeed.Kind.DISCOVERY, label, interval);
  }

  private boolean watch(HpaFleet fleet) {
    boolean free = context.watch(fleet.id());
    if (free) {
      fleets.put(fleet.id(), new FleetWatcher(fleet, api, this::lease, context));
    }
    return free;
  }

  private void keepWatches() {
    watches.keep(
        fleets.values().stream().flatMap(fleet -> fleet.collections().stream()).collect(toSet()),
        context.now());
  }

  /** One read serves all fleets. Unknown if it can't be read, which {@code doctor} warns of. */
  private Optional<ControllerLease> lease() {
    synchronized (leaseLock) {
      if (!context.now().isBefore(leaseRead.plus(LEASE_LIFETIME))) {
        try {
          lease = ControllerLease.read(api, context.now()).orElse(null);
        } catch (PollException e) {
          lease = null;
        }
        leaseRead = context.now();
      }
      return Optional.ofNullable(lease);
    }
  }

  private synchronized void search(HpaDiscovery searched) {
    found.put(searched, searched.find(api));
    retireLost();
    // The first rule that finds a fleet has it, so none may go ahead of an earlier one.
    for (Map.Entry<HpaDiscovery, PolledFeed> search : searches.entrySet()) {
      List<HpaFleet> result = found.get(search.getKey());
      if (result == null && !search.getValue().tried()) {
        return;
      }
      Objects.requireNonNullElse(result, List.<HpaFleet>of()).forEach(this::adopt);
    }
  }

  private void adopt(HpaFleet fleet) {
    if (!fleets.containsKey(fleet.id()) && context.watchedCount() >= MOST_FLEETS) {
      throw new PollException(
          "Discovery stops at %d fleets, so %s and others are not watched. Narrow the rule"
              .formatted(MOST_FLEETS, fleet.resource()));
    }
    if (watch(fleet)) {
      LOG.info(
          "Discovered a fleet: region={} resource={}",
          fleet.settings().cluster(),
          fleet.resource());
    }
  }

  /** Also those that were polled before a restart, and went while no poller ran. */
  private void retireLost() {
    for (FleetId id :
        Stream.concat(fleets.keySet().stream(), context.promisedButUnwatched().stream()).toList()) {
      if (isGone(id)) {
        FleetWatcher watcher = fleets.get(id);
        if (watcher == null) {
          context.backlog(id).publish(CapacityBacklog.retirement(id, context.now()));
        } else {
          watcher.retire();
          fleets.remove(id);
          watcher.close();
          context.forget(List.of(id));
        }
        LOG.info(
            "A fleet is no longer found: region={} resource={}", id.getRegion(), id.getResource());
      }
    }
  }

  /** Whether every rule that could find it has looked, and has not. */
  private boolean isGone(FleetId id) {
    return mayWatch(id)
        && !named.contains(id)
        && searches.keySet().stream()
            .filter(rule -> rule.mayFind(id))
            .map(found::get)
            .allMatch(
                result -> result != null && result.stream().noneMatch(f -> f.id().equals(id)));
  }
}
