package io.fleetwatch.app.production;

import static io.fleetwatch.app.production.FaultStage.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.testing.Child;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.kafka.common.protocol.ApiKeys;

/** One fault, done to an instance that is at work and then undone, and the signs that it bit. */
final class FaultInjection {
  enum Kind {
    KILL,
    LOST_STATE,
    FREEZE,
    PARTITION,
    FULL_DISK,
    STOP_ON_FULL_DISK,
    BROKER_KILL,
    DELAY,
    LOST_REPLIES,
    REGISTRY_OUTAGE
  }

  private static final String NO_SPACE = "No space left on device";

  private final FaultStage stage;
  private final Feed feed;
  private final SplittableRandom random;
  private final ServeInstance victim;
  private final Child process;
  private final int logged;
  private final List<String> signs = new ArrayList<>();

  private FaultInjection(FaultStage stage, Feed feed, SplittableRandom random) {
    this.stage = stage;
    this.feed = feed;
    this.random = random;
    this.victim = stage.instances.get(random.nextInt(stage.instances.size()));
    patiently(() -> assertThat(stage.isInTransaction(victim)).as("the victim is at work").isTrue());
    this.process = victim.process();
    this.logged = process.log().length();
  }

  /** Returns the signs. Each fault waits for one at least, or leaves none if it missed. */
  static List<String> run(Kind kind, FaultStage stage, Feed feed, SplittableRandom random)
      throws IOException {
    FaultInjection fault = new FaultInjection(stage, feed, random);
    switch (kind) {
      case KILL -> fault.kill();
      case LOST_STATE -> fault.loseState();
      case FREEZE -> fault.freeze();
      case PARTITION -> fault.partition();
      case FULL_DISK -> fault.fillDisk();
      case STOP_ON_FULL_DISK -> fault.stopOnFullDisk();
      case BROKER_KILL -> fault.killBroker();
      case DELAY -> fault.delay();
      case LOST_REPLIES -> fault.loseReplies();
      case REGISTRY_OUTAGE -> fault.takeRegistryAway();
    }
    return fault.signs;
  }

  private void kill() throws IOException {
    process.kill();
    noteOpenTransaction();
    victim.start();
    stage.awaitReady();
  }

  private void loseState() throws IOException {
    String before = victim.auditId();
    process.kill();
    noteOpenTransaction();
    victim.deleteState();
    victim.start();
    patiently(() -> assertThat(stage.isInTransaction(victim)).isTrue());
    assertThat(victim.auditId()).isNotEqualTo(before);
    signs.add("works-from-empty-folder");
  }

  private void freeze() {
    victim.signal("STOP");
    awaitWorkMoved();
    victim.signal("CONT");
    awaitFenced();
  }

  private void partition() {
    victim.link.partition();
    awaitWorkMoved();
    assertThat(victim.link.heldFrames()).isPositive();
    if (random.nextBoolean()) {
      victim.link.reset();
    } else {
      signs.add("frames-came-late");
    }
    victim.link.heal();
    awaitFenced();
  }

  /** Stores write to disk only now and then, so a freeze makes the instance rebuild them. */
  private void fillDisk() throws IOException {
    victim.disk.fill();
    victim.signal("STOP");
    stage.awaitWorkMovedFrom(victim);
    victim.signal("CONT");
    patiently(
        () -> {
          victim.disk.fill();
          assertThat(news().contains(NO_SPACE)).as("the instance has met a full disk").isTrue();
        });
    signs.add("enospc");
    victim.disk.makeRoom();
  }

  /** What the stores hold in memory can't be saved, and the next start must not trust them. */
  private void stopOnFullDisk() throws IOException {
    victim.disk.fill();
    process.terminate();
    victim.disk.makeRoom();
    victim.start();
    stage.awaitReady();
    if (victim.process().log().contains("corrupted")) {
      signs.add("state-rebuilt");
    }
  }

  private void killBroker() {
    signs.add("open-transaction");
    stage.brokers.killAndRestart(random.nextInt(stage.brokers.size()));
  }

  private void delay() {
    victim.link.delay(Duration.ofMillis(random.nextInt(20, 300)));
    patiently(() -> assertThat(victim.link.slowedCommits()).isGreaterThanOrEqualTo(3));
    signs.add("slowed-commits");
    victim.link.delay(Duration.ZERO);
  }

  private void loseReplies() {
    victim.link.loseReplies(Set.of(ApiKeys.PRODUCE, ApiKeys.TXN_OFFSET_COMMIT, ApiKeys.END_TXN));
    patiently(() -> assertThat(victim.link.hasRepliesToLose()).isFalse());
    patiently(() -> assertThat(victim.link.lostReplies()).isPositive());
    signs.add("replies-lost");
  }

  private void takeRegistryAway() {
    int id = feed.registerStranger();
    long before = registryAborts();
    stage.stopRegistry();
    feed.sendWithSchema(id);
    patiently(() -> assertThat(registryAborts()).isGreaterThan(before));
    signs.add("aborted");
    stage.startRegistry();
  }

  private long registryAborts() {
    return stage.instances.stream()
        .flatMap(instance -> instance.process().log().lines())
        .filter(
            line -> line.contains("A transaction was aborted") && line.contains("schema registry"))
        .count();
  }

  private void awaitWorkMoved() {
    noteOpenTransaction();
    stage.awaitWorkMovedFrom(victim);
    signs.add("work-moved");
  }

  private void noteOpenTransaction() {
    patiently(
        () -> {
          if (stage.isInTransaction(victim)) {
            signs.add("open-transaction");
          }
        });
  }

  /** It is back at work, and may have learnt the hard way that its tasks had gone. */
  private void awaitFenced() {
    patiently(() -> assertThat(stage.isInTransaction(victim)).isTrue());
    if (news().contains("fenced")) {
      signs.add("fenced");
    }
  }

  private String news() {
    return process.log().substring(logged);
  }
}
