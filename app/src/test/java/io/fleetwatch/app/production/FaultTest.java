package io.fleetwatch.app.production;

import static io.fleetwatch.app.production.FaultStage.patiently;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.fleetwatch.app.production.FaultInjection.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Real processes, disks and connections fail under load. {@code -Dfaults.seeds=1-100} runs seeded
 * schedules, on as many brokers as {@code -Dfaults.brokers} says. Each adds a line to {@code
 * target/faults/results.txt}, and a failed one leaves the instances' logs beside that.
 */
class FaultTest {
  private static final Path RESULTS = Path.of("target/faults");

  /** Each schedule has one of these, which take work from an instance. The cheap come oftener. */
  private static final List<Kind> GRAVE =
      List.of(
          Kind.KILL,
          Kind.LOST_STATE,
          Kind.FREEZE,
          Kind.FREEZE,
          Kind.PARTITION,
          Kind.PARTITION,
          Kind.FULL_DISK,
          Kind.STOP_ON_FULL_DISK,
          Kind.BROKER_KILL);

  private static final List<Kind> MILD =
      List.of(Kind.DELAY, Kind.DELAY, Kind.LOST_REPLIES, Kind.LOST_REPLIES, Kind.REGISTRY_OUTAGE);

  /** The schedules that have passed on the present stage. A failure gets the next a new stage. */
  private final List<Reconciliation> passed = new ArrayList<>();

  private FaultStage stage;

  @AfterEach
  void stop() {
    if (stage != null) {
      stage.close();
    }
    stage = null;
    passed.clear();
  }

  @Test
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  @DisabledIfSystemProperty(named = "faults.seeds", matches = ".+")
  void nothingIsLostOrDoubledByOneOfEachFault() throws Exception {
    run(0, List.of(Kind.values()), new SplittableRandom(0));
  }

  @TestFactory
  @EnabledIfSystemProperty(
      named = "faults.seeds",
      matches = ".+",
      disabledReason = "takes long; run it with -Dfaults.seeds=FIRST-LAST")
  Stream<DynamicTest> nothingIsLostOrDoubledByASeededSchedule() {
    String[] range = System.getProperty("faults.seeds").split("-", 2);
    return Stream.concat(
        LongStream.rangeClosed(Long.parseLong(range[0]), Long.parseLong(range[range.length - 1]))
            .mapToObj(seed -> dynamicTest("seed " + seed, () -> run(seed))),
        Stream.of(dynamicTest("no later fault has changed an earlier result", this::checkAgain)));
  }

  private void run(long seed) throws Exception {
    SplittableRandom random = new SplittableRandom(seed).split();
    Kind grave = GRAVE.get(random.nextInt(GRAVE.size()));
    Kind mild = MILD.get(random.nextInt(MILD.size()));
    run(seed, random.nextBoolean() ? List.of(grave, mild) : List.of(mild, grave), random);
  }

  private void run(long seed, List<Kind> faults, SplittableRandom random) throws Exception {
    if (stage == null) {
      stage = new FaultStage();
      stage.start(Integer.getInteger("faults.brokers", 1));
    }
    Instant start = Instant.now();
    List<String> done = new ArrayList<>();
    try (Feed feed = Feed.ofEverything(stage.cluster, seed)) {
      for (Kind kind : faults) {
        done.add(
            kind + ":" + String.join(",", FaultInjection.run(kind, stage, feed, random.split())));
      }
      feed.finish();
      Reconciliation result = new Reconciliation(feed, stage.output, stage.receiver);
      check(result);
      stage.awaitReady();
      passed.add(result);
      report(
          "seed=%d passed seconds=%d tokens=%d violations=%d episodes=%d incidents=%d bad_records=%d %s"
              .formatted(
                  seed,
                  Duration.between(start, Instant.now()).toSeconds(),
                  feed.tokens(),
                  feed.violations.size(),
                  feed.runs(),
                  result.incidents(),
                  result.badRecords(),
                  String.join(" ", done)));
    } catch (Exception | AssertionError e) {
      report("seed=%d FAILED schedule=%s done=%s".formatted(seed, faults, done));
      stage.saveLogs(RESULTS.resolve("seed-" + seed));
      stop();
      throw e;
    }
  }

  private void checkAgain() throws IOException {
    passed.forEach(FaultTest::check);
    report("checked again: " + passed.size());
  }

  private static void check(Reconciliation result) {
    result.checks().forEach(check -> patiently(check::run));
    patiently(result::equalsTheRules);
  }

  private static void report(String line) throws IOException {
    System.out.println(line);
    Files.writeString(
        Files.createDirectories(RESULTS).resolve("results.txt"),
        line + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }
}
