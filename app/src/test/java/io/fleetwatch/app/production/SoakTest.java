package io.fleetwatch.app.production;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.Main;
import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.testing.Committed;
import io.fleetwatch.app.testing.TestCluster;
import io.fleetwatch.producers.KafkaSink;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.ToLongFunction;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Ever-new exchanges, replicas, fleets, runs and studies, with every retention cut to three
 * minutes.
 */
@EnabledIfSystemProperty(
    named = "soak",
    matches = "true",
    disabledReason = "takes 30 minutes; run it with -Dsoak=true")
class SoakTest {
  private static final int MINUTES_IN_ALL = 30;
  private static final String RETENTIONS =
      """
      audit: {window: 10s, window_retention: 3m, idle_retention: 3m, repeat_retention: 3m}
      lag: {retention: 3m, study_retention: 3m}
      views: {retention: 3m, max_items: 400}
      streams: {rocksdb_memory_mb: 16}
      """;

  private record Reading(
      int minute, long liveHeapKib, long residentMib, long stateKib, long storeKeys) {}

  private final String yaml = TestCluster.newInstallation() + RETENTIONS;
  private final Cluster cluster =
      new Cluster(ConfigFile.parse(yaml).cluster(), TestCluster.endpoints());
  private final Path data = Scratch.folder();
  private int ticks;

  @Test
  @Timeout(value = 45, unit = MINUTES)
  void memoryAndStateStayFlat() throws Exception {
    List<Reading> readings = new ArrayList<>();
    ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
    try (Child serve =
            Child.java(
                    List.of("-Xms384m", "-Xmx384m", "-XX:+AlwaysPreTouch"),
                    Main.class,
                    "serve",
                    "--config",
                    Scratch.file("f.yaml", yaml),
                    "--data",
                    data,
                    "--listen",
                    "127.0.0.1:0")
                .untilLogged("Fleetwatch is ready");
        KafkaSink sink = cluster.sink()) {
      Future<?> feeding = timer.scheduleAtFixedRate(() -> tick(sink), 0, 1, SECONDS);
      List<Future<Reading>> planned = new ArrayList<>();
      for (int minute = 1; minute <= MINUTES_IN_ALL; minute++) {
        int at = minute;
        planned.add(timer.schedule(() -> read(at, serve), minute, MINUTES));
      }
      for (Future<Reading> reading : planned) {
        readings.add(reading.get());
        System.out.println(reading.get());
      }
      assertThat(feeding.cancel(false)).as("the feed was still running").isTrue();
      timer.shutdown();
      assertThat(timer.awaitTermination(1, MINUTES)).isTrue();

      Committed output = new Committed(cluster);
      eventually(() -> assertThat(output.all(Topics.VIOLATIONS)).hasSize(ticks));
      eventually(() -> assertThat(output.latest(Topics.TRIALS)).hasSize(ticks));
      assertThat(output.all(Topics.DEAD_LETTERS)).isEmpty();
    } finally {
      timer.shutdownNow();
    }
    assertFlat(readings, Reading::storeKeys, 1.1);
    assertFlat(readings, Reading::liveHeapKib, 1.03);
    assertFlat(readings, Reading::residentMib, 1.1);
    // Compaction makes the size on disk a sawtooth.
    assertFlat(readings, Reading::stateKib, 1.3);
  }

  /**
   * The last three expiry cycles against the three before. State that never expired would give
   * 1.43.
   */
  private static void assertFlat(
      List<Reading> readings, ToLongFunction<Reading> measure, double slack) {
    long before = readings.subList(12, 21).stream().mapToLong(measure).max().orElseThrow();
    long after = readings.subList(21, 30).stream().mapToLong(measure).max().orElseThrow();
    assertThat((double) after).isPositive().isLessThanOrEqualTo(before * slack);
  }

  private void tick(KafkaSink sink) {
    int n = ticks++;
    List<SpecificRecord> events = new ArrayList<>();
    for (int i = 0; i < 25; i++) {
      events.add(
          Sample.tokens(
              "e-" + n + "-" + i,
              "r-" + n / 4,
              i % 2 == 0 ? Origin.HTTP : Origin.TAP,
              200,
              i == 0 ? Set.of(7) : Set.of()));
    }
    events.addAll(
        Sample.run(
            Sample.fleet("f" + n),
            "run-" + n,
            Instant.now().minus(Sample.RUN.multipliedBy(2)),
            30));
    events.stream()
        .filter(RunReport.class::isInstance)
        .forEach(report -> ((RunReport) report).getRuns().get(0).setStudy("study-" + n / 2));
    Instant now = Instant.now();
    events.add(
        CapacityReport.newBuilder()
            .setFleet(Sample.fleet("steady"))
            .setPolls(List.of(new CapacityPoll(now, 1, 1)))
            .setCompleteThrough(now)
            .build());
    events.stream().map(event -> Sample.send(sink, event)).toList().forEach(sent -> sent.join());
  }

  private Reading read(int minute, Child serve) throws IOException {
    try (Child histogram =
        Child.of(
            Path.of(System.getProperty("java.home"), "bin", "jcmd"),
            serve.pid(),
            "GC.class_histogram")) {
      assertThat(histogram.awaitExit()).as(serve.log()).isZero();
      long heap = Long.parseLong(histogram.log().strip().replaceFirst("(?s).*\\s", ""));
      return new Reading(
          minute,
          heap >> 10,
          serve.memoryMib("VmRSS"),
          size(data.toFile()) >> 10,
          minute % 3 == 0 ? storeKeys() : 0);
    }
  }

  private static long size(File file) {
    File[] inside = file.listFiles();
    return inside == null ? file.length() : Arrays.stream(inside).mapToLong(SoakTest::size).sum();
  }

  /**
   * Read once per expiry cycle. Live keys in the key-value stores, from their changelogs. A window
   * store drops whole files instead.
   */
  private long storeKeys() {
    return RawTopics.changelogs(cluster).stream()
        .filter(name -> !name.contains("seen-records"))
        .mapToLong(name -> RawTopics.live(cluster, name).size())
        .sum();
  }
}
