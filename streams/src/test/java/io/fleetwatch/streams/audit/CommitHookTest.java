package io.fleetwatch.streams.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.internals.metrics.StreamsMetricsImpl;
import org.apache.kafka.streams.processor.internals.metrics.ThreadMetrics;
import org.junit.jupiter.api.Test;

/** The commits are counted by Streams' own sensor, so a renamed metric fails here. */
class CommitHookTest {
  private final StreamsMetrics metrics = new MockProcessorContext<>().metrics();
  private final Sensor commits = commitsOf(Thread.currentThread().getName());
  private final CommitHook hook = CommitHook.named("hook").build();

  @Test
  void aCommitThatSkipsTheHookStopsTheTopology() {
    hook.requireCalled(metrics);
    commits.record();

    assertThatThrownBy(() -> hook.requireCalled(metrics))
        .hasMessageContaining("without calling the commit hook");
  }

  @Test
  void earlierCommitsAndThoseOfOtherThreadsProveNothing() {
    commits.record();
    hook.requireCalled(metrics);
    commitsOf("another").record();

    assertThatCode(() -> hook.requireCalled(metrics)).doesNotThrowAnyException();
  }

  @Test
  void aCommitThatCallsTheHookPasses() {
    hook.requireCalled(metrics);
    hook.flushCache();
    commits.record();

    assertThatCode(() -> hook.requireCalled(metrics)).doesNotThrowAnyException();
  }

  @Test
  void oneTasksTurnRunsTheActionsOfItsThreadsOpenTasksAlone() {
    var builder = CommitHook.named("hook");
    List<String> ran = new ArrayList<>();
    CommitHook own = builder.build();
    own.beforeCommit(() -> ran.add("own"));
    builder.build().beforeCommit(() -> ran.add("neighbour"));
    CommitHook closed = builder.build();
    closed.beforeCommit(() -> ran.add("closed"));
    closed.close();
    CompletableFuture.runAsync(() -> builder.build().beforeCommit(() -> ran.add("stranger")))
        .join();

    own.flushCache();

    assertThat(ran).containsExactlyInAnyOrder("own", "neighbour");
  }

  private Sensor commitsOf(String thread) {
    return ThreadMetrics.commitSensor(thread, (StreamsMetricsImpl) metrics);
  }
}
