package io.fleetwatch.producers.fleets.kubernetes;

import io.fleetwatch.producers.fleets.PollException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one watch open on each collection that fleets need. Losing one costs only precision, since
 * polls go on.
 */
final class Watches implements AutoCloseable {
  /** A connection may die without a word, so none is trusted for longer. */
  private static final Duration LIFETIME = Duration.ofMinutes(5);

  private record Open(
      Runnable close, Instant expires, AtomicReference<@Nullable PollException> end) {}

  private final ApiServer api;
  private final Consumer<ApiServer.Change> changed;
  private final Map<ApiResource.InNamespace, Open> open = new ConcurrentHashMap<>();

  Watches(ApiServer api, Consumer<ApiServer.Change> changed) {
    this.api = api;
    this.changed = changed;
  }

  /** Opens, renews and closes watches. If one has failed, it throws when it has done all that. */
  void keep(Set<ApiResource.InNamespace> wanted, Instant now) {
    for (ApiResource.InNamespace collection : Set.copyOf(open.keySet())) {
      if (!wanted.contains(collection)) {
        close(open.remove(collection));
      }
    }
    PollException failure = null;
    for (ApiResource.InNamespace collection : wanted) {
      Open old = open.get(collection);
      PollException end = old == null ? null : old.end().get();
      failure = end == null ? failure : end;
      if (old == null || end != null || now.isAfter(old.expires())) {
        try {
          AtomicReference<@Nullable PollException> ended = new AtomicReference<>();
          Runnable close = api.watch(collection, changed, ended::set);
          close(open.put(collection, new Open(close, now.plus(LIFETIME), ended)));
        } catch (PollException e) {
          failure = e;
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  public void close() {
    open.values().forEach(Watches::close);
  }

  private static void close(@Nullable Open watch) {
    if (watch != null) {
      watch.close().run();
    }
  }
}
