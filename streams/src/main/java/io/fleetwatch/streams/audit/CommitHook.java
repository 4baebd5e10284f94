package io.fleetwatch.streams.audit;

import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.internals.CacheFlushListener;
import org.apache.kafka.streams.state.internals.CachedStateStore;
import org.jspecify.annotations.Nullable;

/**
 * Runs an action inside each transaction, after its last record. A processor can then count in
 * plain fields and store them once per commit, where a cached store would have it decode and encode
 * them for every record.
 *
 * <p>Streams offers this moment only to caches, so the hook is a store that calls itself one. That
 * interface is internal to Kafka, so {@link #requireCalled} stops the topology under a version that
 * does not call it.
 *
 * <p>A thread's tasks share one transaction, yet Streams waits for the broker after each task's
 * turn. So the first turn runs the actions of them all, and there is one wait. That is as safe as
 * forwarding a record: a task that has done work is left out of a commit only after a failed send,
 * which fails the transaction too. Check this with each new version of Kafka.
 */
final class CommitHook implements StateStore, CachedStateStore<Void, Void> {
  private final String name;
  private final Set<CommitHook> armed;
  private volatile @Nullable Thread thread;
  private Runnable action = () -> {};
  private boolean open;
  private boolean called;
  private OptionalLong commitsAtFirstCheck = OptionalLong.empty();

  private CommitHook(String name, Set<CommitHook> armed) {
    this.name = name;
    this.armed = armed;
  }

  static StoreBuilder<CommitHook> named(String name) {
    return new Builder(name, ConcurrentHashMap.newKeySet());
  }

  /**
   * The action may write to stores that have no cache. It may not forward records, and runs several
   * times in a commit.
   */
  void beforeCommit(Runnable action) {
    this.action = action;
    thread = Thread.currentThread();
    armed.add(this);
    called = false;
    commitsAtFirstCheck = OptionalLong.empty();
  }

  /**
   * Throws if the thread has committed since the first check, yet the action has never run. Call it
   * from a punctuator, which puts the task into the thread's next commit.
   */
  void requireCalled(StreamsMetrics metrics) {
    if (called) {
      return;
    }
    long commits = commitsOfThisThread(metrics);
    if (commitsAtFirstCheck.isEmpty()) {
      commitsAtFirstCheck = OptionalLong.of(commits);
    } else if (commits > commitsAtFirstCheck.getAsLong()) {
      throw new IllegalStateException(
          "Kafka Streams committed without calling the commit hook, so a restart would lose token counts. Use the kafka-streams jar that came with Fleetwatch");
    }
  }

  private static long commitsOfThisThread(StreamsMetrics metrics) {
    String thread = Thread.currentThread().getName();
    return metrics.metrics().values().stream()
        .filter(metric -> metric.metricName().name().equals("commit-total"))
        .filter(metric -> thread.equals(metric.metricName().tags().get("thread-id")))
        .mapToLong(metric -> ((Number) metric.metricValue()).longValue())
        .sum();
  }

  @Override
  public void flushCache() {
    called = true;
    for (CommitHook hook : armed) {
      if (Thread.currentThread().equals(hook.thread)) {
        hook.action.run();
      }
    }
  }

  @Override
  public void clearCache() {}

  @Override
  public boolean setFlushListener(CacheFlushListener<Void, Void> listener, boolean oldValues) {
    return false;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    context.register(root, (key, value) -> {});
    open = true;
  }

  @Override
  public void close() {
    armed.remove(this);
    thread = null;
    open = false;
  }

  @Override
  public boolean persistent() {
    return false;
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  private record Builder(String name, Set<CommitHook> armed) implements StoreBuilder<CommitHook> {
    @Override
    public CommitHook build() {
      return new CommitHook(name, armed);
    }

    @Override
    public StoreBuilder<CommitHook> withCachingEnabled() {
      return this;
    }

    @Override
    public StoreBuilder<CommitHook> withCachingDisabled() {
      return this;
    }

    @Override
    public StoreBuilder<CommitHook> withLoggingEnabled(Map<String, String> config) {
      throw new UnsupportedOperationException("A commit hook has nothing to log");
    }

    @Override
    public StoreBuilder<CommitHook> withLoggingDisabled() {
      return this;
    }

    @Override
    public Map<String, String> logConfig() {
      return Map.of();
    }

    @Override
    public boolean loggingEnabled() {
      return false;
    }
  }
}
