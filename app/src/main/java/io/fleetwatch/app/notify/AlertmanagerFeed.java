package io.fleetwatch.app.notify;

import io.fleetwatch.app.receivers.AlertmanagerFormat;
import io.fleetwatch.app.receivers.Links;
import io.fleetwatch.app.receivers.Posting;
import io.fleetwatch.app.silences.Silences;
import java.time.Clock;
import java.time.Duration;
import java.util.List;

/**
 * Keeps one Alertmanager replica in step with the board. Every notifier feeds every replica, as
 * every Prometheus of a pair does; Alertmanager merges what they send.
 */
final class AlertmanagerFeed implements Delivery {
  static final Duration RESEND = Duration.ofMinutes(1);

  private static final Duration TICK = Duration.ofMillis(200);
  private static final int BATCH = 64;

  private final ReceiverHealth line;
  private final AlertmanagerPostings board;
  private final AlertmanagerSilences silences;
  private final Links links;
  private final Clock clock;
  private final Duration resend;
  private long acknowledged;
  private long resentAtNanos = System.nanoTime();

  AlertmanagerFeed(
      ReceiverHealth line,
      AlertmanagerPostings board,
      Silences silences,
      Links links,
      Clock clock,
      Duration resend) {
    this.silences = new AlertmanagerSilences(line.receiver(), silences, clock);
    this.line = line;
    this.board = board;
    this.links = links;
    this.clock = clock;
    this.resend = resend;
  }

  @Override
  public void step() throws InterruptedException {
    Thread.sleep(TICK.toMillis());
    if (!line.busyFor().isZero()) {
      return;
    }
    if (System.nanoTime() - resentAtNanos >= resend.toNanos()) {
      acknowledged = 0;
      resentAtNanos = System.nanoTime();
    }
    List<Posting> changed = board.changedAfter(acknowledged);
    List<Posting> wanted =
        changed.stream().filter(p -> line.receiver().wants(p.alert().getSeverity())).toList();
    // Before the alerts, so that none slips out ahead of its silence.
    silences.renew(!wanted.isEmpty());
    for (int from = 0; from < wanted.size(); from += BATCH) {
      List<Posting> batch = wanted.subList(from, Math.min(from + BATCH, wanted.size()));
      ReceiverReply answer = line.post(AlertmanagerFormat.batch(batch, links, clock.instant()));
      if (answer.refusesMessage()) {
        // It keeps the valid alerts of a batch, and the next resend offers the others again.
        line.drop(answer);
      } else if (!answer.accepted()) {
        // A replica that was away may have restarted, and it keeps no alerts on disk.
        acknowledged = 0;
        return;
      }
    }
    line.forgive();
    acknowledged = changed.stream().mapToLong(Posting::version).max().orElse(acknowledged);
  }
}
