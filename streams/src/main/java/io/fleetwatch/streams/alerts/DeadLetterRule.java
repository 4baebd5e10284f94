package io.fleetwatch.streams.alerts;

import static java.util.stream.Collectors.joining;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.alerts.DeadLetterTotal;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.state.DeadLetterTally;
import io.fleetwatch.streams.plumbing.Rejection.Reason;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts one topic's dead letters, and says when they are worth an alert. */
record DeadLetterRule(DeadLetterSettings settings) {
  /** A steady flow of bad records would otherwise be a steady flow of alert records. */
  private static final Duration EVIDENCE_INTERVAL = Duration.ofSeconds(30);

  DeadLetterTally add(@Nullable DeadLetterTally before, DeadLetter letter, Instant now) {
    String reason = known(letter.getReason());
    Map<String, Long> all = before == null ? Map.of() : before.getTotal().getReasons();
    Map<String, Long> recent =
        before == null || isQuiet(before, now) ? Map.of() : before.getRecent();
    Instant lastSeen =
        before != null && before.getTotal().getLastSeen().isAfter(letter.getTime())
            ? before.getTotal().getLastSeen()
            : letter.getTime();
    return DeadLetterTally.newBuilder()
        .setTotal(new DeadLetterTotal(letter.getTopic(), plusOne(all, reason), lastSeen))
        .setUnpublished(true)
        .setRecent(plusOne(recent, reason))
        .setLatest(DeadLetter.newBuilder(letter).setValue(ByteBuffer.allocate(0)).build())
        .setReadAt(now)
        .setAlert(before == null ? null : before.getAlert())
        .build();
  }

  /** The alert record to publish now, if there is news. */
  Optional<Alert> news(DeadLetterTally tally, Instant now) {
    Alert last = tally.getAlert();
    long count = tally.getRecent().values().stream().mapToLong(Long::longValue).sum();
    Concern concern =
        isQuiet(tally, now) || count < settings.threshold() ? null : concern(tally, count);
    if (concern != null
        && last != null
        && last.getState() == AlertState.FIRING
        && now.isBefore(last.getUpdatedAt().plus(EVIDENCE_INTERVAL))) {
      return Optional.empty();
    }
    return new AlertIdentity(AlertKind.DEAD_LETTERS, Map.of("topic", tally.getTotal().getTopic()))
        .next(last, concern, now);
  }

  private boolean isQuiet(DeadLetterTally tally, Instant now) {
    return !now.isBefore(tally.getReadAt().plus(settings.quiet()));
  }

  private static Concern concern(DeadLetterTally tally, long count) {
    DeadLetter latest = tally.getLatest();
    String topic = latest.getTopic();
    String reasons =
        new TreeMap<>(tally.getRecent())
            .entrySet().stream().map(r -> r.getKey() + " " + r.getValue()).collect(joining(", "));
    return new Concern(
        Severity.WARNING,
        "%d %s on %s could not be used".formatted(count, count == 1 ? "record" : "records", topic),
        "Records on %s were set aside as dead letters. No finding includes them, so results that depend on this topic may be incomplete."
            .formatted(topic),
        Map.of(
            "dead_letters", Long.toString(count),
            "reasons", reasons,
            "latest_detail", latest.getDetail(),
            "latest_record",
                "partition %d, offset %d".formatted(latest.getPartition(), latest.getOffset())),
        "Run `fleetwatch dead-letters list --topic %s` to see what is wrong, and fix the producer. If the records themselves were sound, `fleetwatch dead-letters replay` sends them again."
            .formatted(topic));
  }

  /** Reasons label a metric, so a foreign writer must not be able to add to them. */
  private static String known(String reason) {
    return Arrays.stream(Reason.values()).anyMatch(r -> r.word().equals(reason)) ? reason : "other";
  }

  private static Map<String, Long> plusOne(Map<String, Long> counts, String reason) {
    Map<String, Long> more = new TreeMap<>(counts);
    more.merge(reason, 1L, Long::sum);
    return more;
  }
}
