package io.fleetwatch.app.web.views;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.GroupOffsets;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.DeploymentConfig;
import io.fleetwatch.app.web.Api;
import io.fleetwatch.app.web.Reply;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;

/** What the findings leave out: input that is still waiting, and what is configured but unseen. */
public final class ProgressRoute implements AutoCloseable {
  /** Input is usually judged within a second. */
  private static final Duration USUAL_WAIT = Duration.ofSeconds(5);

  private static final Duration FRESH = Duration.ofSeconds(2);
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  private final Config config;
  private final Views views;
  private final Admin admin;
  private final ExecutorService asking = Executors.newCachedThreadPool();

  /** However many pages are open, one question for each application is with the brokers. */
  private final AsyncLoadingCache<String, Optional<Long>> waiting;

  public ProgressRoute(Config config, Cluster cluster, Views views, Clock clock) {
    this.config = config;
    this.views = views;
    this.admin = cluster.admin();
    GroupOffsets offsets = new GroupOffsets(cluster, admin);
    this.waiting =
        Caffeine.newBuilder()
            .expireAfterWrite(FRESH)
            .executor(asking)
            .buildAsync(
                application -> {
                  try {
                    return Optional.of(
                        offsets.waitingSince(application, clock.instant().minus(USUAL_WAIT)));
                  } catch (ExecutionException e) {
                    return Optional.empty();
                  }
                });
  }

  public void addTo(Api api) {
    api.get(ViewRoutes.PREFIX + "progress", request -> Reply.ok(answer()));
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    asking.shutdown();
  }

  private ObjectNode answer() {
    CompletableFuture<Optional<Long>> tokens = waitingFor("audit");
    CompletableFuture<Optional<Long>> fleets = waitingFor("lag");
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("token_records_waiting", tokens.join().orElse(null));
    json.put("fleet_records_waiting", fleets.join().orElse(null));
    ArrayNode unseenFleets = json.putArray("unseen_fleets");
    config.fleets().sources().stream()
        .flatMap(source -> source.named().stream())
        .filter(fleet -> views.fleets.get(Keys.of(fleet)).isEmpty())
        .forEach(fleet -> unseenFleets.add(fleet.getResource()));

    ArrayNode unseenDeployments = json.putArray("unseen_deployments");
    config.deployments().stream()
        .map(DeploymentConfig::name)
        .filter(name -> views.replicas.values(Span.ALL, name).findAny().isEmpty())
        .forEach(unseenDeployments::add);
    Topics.INPUTS.stream()
        .map(config.cluster().topics()::name)
        .forEach(json.putArray("input_topics")::add);
    return json.put(
        "discovers_fleets", config.fleets().sources().stream().anyMatch(FleetSource::discovers));
  }

  private CompletableFuture<Optional<Long>> waitingFor(String application) {
    return waiting
        .get(application)
        .copy()
        .exceptionally(failure -> Optional.empty())
        .completeOnTimeout(Optional.empty(), PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
  }
}
