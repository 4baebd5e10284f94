package io.fleetwatch.app.service;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.Provisioning;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.schemas.Outages;
import io.fleetwatch.schemas.ReleasedSchemas;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a topology from starting while only older versions run it. They can't read this version's
 * state or repartition topics, and would stop at the first record. So in a rolling upgrade they
 * keep all the work until the last of them has left the group.
 */
final class UpgradeGate implements Part {
  private static final Logger LOG = LoggerFactory.getLogger(UpgradeGate.class);
  private static final Duration RECHECK = Duration.ofMillis(500);
  private static final int FORMAT = ReleasedSchemas.count();

  /** The first release has no mark. */
  private static final Pattern MARK = Pattern.compile(".*-format(\\d{1,9})-StreamThread-.*");

  private final String group;
  private final Admin admin;
  private final CountDownLatch closing = new CountDownLatch(1);
  private volatile boolean standingBy;

  /** Runs {@code start} on a thread of its own, but never once {@link #close} has returned. */
  UpgradeGate(Cluster cluster, String group, Runnable start) {
    this.group = group;
    this.admin = cluster.admin();
    Thread thread = new Thread(() -> startInTurn(start), "gate-" + group);
    thread.setDaemon(true);
    thread.start();
  }

  /** A Streams client id that tells the group's other members which format this version writes. */
  static String marked(String clientId) {
    return clientId + "-format" + FORMAT;
  }

  /** Once this version is in the group its state is written, and waiting would spare nobody. */
  static boolean areAllOlder(List<String> clientIds) {
    return !clientIds.isEmpty()
        && clientIds.stream().map(MARK::matcher).allMatch(mark -> format(mark) < FORMAT);
  }

  /** Such an instance counts as ready, or a rollout would wait for it and never go on. */
  boolean isStandingBy() {
    return standingBy;
  }

  @Override
  public synchronized void close() {
    closing.countDown();
    admin.close(Duration.ZERO);
  }

  private static int format(Matcher mark) {
    return mark.matches() ? Integer.parseInt(mark.group(1)) : 1;
  }

  private void startInTurn(Runnable start) {
    try {
      while (mustWait()) {
        if (closing.await(RECHECK.toMillis(), TimeUnit.MILLISECONDS)) {
          return;
        }
      }
    } catch (InterruptedException e) {
      return;
    }
    synchronized (this) {
      if (closing.getCount() > 0) {
        if (standingBy) {
          LOG.info("The older instances have left, and this one takes over: group={}", group);
        }
        standingBy = false;
        start.run();
        close();
      }
    }
  }

  private boolean mustWait() {
    Optional<List<String>> members = members();
    boolean older = members.filter(UpgradeGate::areAllOlder).isPresent();
    if (older && !standingBy) {
      standingBy = true;
      LOG.info(
          "Older instances run this topology. This one stands by until the last has stopped: group={} members={}",
          group,
          members.get());
    }
    return older || members.isEmpty();
  }

  /** Their client ids. Empty while Kafka is away. */
  private Optional<List<String>> members() {
    try {
      var groups = admin.describeConsumerGroups(List.of(group)).all();
      return Optional.of(
          Provisioning.await(groups, "Can't describe the group").values().stream()
              .flatMap(described -> described.members().stream())
              .map(MemberDescription::clientId)
              .toList());
    } catch (KafkaException e) {
      if (Outages.isTemporary(e) || closing.getCount() == 0) {
        return Optional.empty();
      }
      // A refusal will meet the topology too, which reports it as its failure.
      if (!(e.getCause() instanceof GroupIdNotFoundException)) {
        LOG.warn(
            "Starting without a look for older instances: group={} cause={}",
            group,
            Failures.describe(e));
      }
      return Optional.of(List.of());
    }
  }
}
