package io.fleetwatch.schemas;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.alerts.DeadLetterTotal;
import io.fleetwatch.schemas.alerts.Silence;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.TokenWindow;
import io.fleetwatch.schemas.audit.ViolationBatch;
import io.fleetwatch.schemas.drift.ReplicaComparison;
import io.fleetwatch.schemas.drift.RoundSheet;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.RequestReport;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.lag.LagWindow;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;

/** The topic catalogue, and the prefix that one installation puts before its names. */
public record Topics(String prefix) {
  public static final Topics DEFAULT = new Topics("fleetwatch");

  /** The smallest segment that Confluent Cloud allows. */
  public static final int LEAST_SEGMENT_BYTES = 50 << 20;

  /** Managed services refuse short segments as they do small ones. */
  private static final Duration LEAST_SEGMENT_TIME = Duration.ofHours(4);

  private static final int PARTITIONS = 4;
  private static final long GIB = 1L << 30;

  public static final Topic<TokenBatch> TOKENS =
      topic("tokens", TokenBatch.class, Keys::of, 12, capped(Duration.ofHours(6), 4 * GIB));

  public static final Topic<RoundSheet> ANSWERS =
      topic(
          "answers",
          RoundSheet.class,
          round -> Keys.join(round.getSheet().getDeployment()),
          PARTITIONS,
          capped(Duration.ofHours(6), GIB));

  public static final Topic<MetricReport> METRICS =
      fleetEvents("metrics", MetricReport.class, MetricReport::getFleet);
  public static final Topic<ActivityReport> ACTIVITIES =
      fleetEvents("activities", ActivityReport.class, ActivityReport::getFleet);
  public static final Topic<CapacityReport> CAPACITY =
      fleetEvents("capacity", CapacityReport.class, CapacityReport::getFleet);
  public static final Topic<RunReport> RUNS =
      fleetEvents("runs", RunReport.class, RunReport::getFleet);
  public static final Topic<RequestReport> REQUESTS =
      fleetEvents("requests", RequestReport.class, RequestReport::getFleet);

  public static final Topic<ViolationBatch> VIOLATIONS =
      evidence("violations", ViolationBatch.class, Keys::of);
  public static final Topic<DeadLetter> DEAD_LETTERS =
      evidence("dead-letters", DeadLetter.class, DeadLetter::getTopic);

  public static final Topic<Episode> EPISODES = history("episodes", Episode.class, Keys::of);
  public static final Topic<LagWindow> LAG_WINDOWS =
      history("lag-windows", LagWindow.class, Keys::of);
  public static final Topic<TokenWindow> TOKEN_WINDOWS =
      history("token-windows", TokenWindow.class, Keys::of);

  public static final Topic<Trial> TRIALS = table("trials", Trial.class, Keys::of);
  public static final Topic<Ranking> RANKINGS = table("rankings", Ranking.class, Keys::of);
  public static final Topic<FleetStatus> FLEET_STATUS =
      table("fleet-status", FleetStatus.class, status -> Keys.of(status.getFleet()));
  public static final Topic<TokenTotal> TOKEN_TOTALS =
      table("token-totals", TokenTotal.class, Keys::of);
  public static final Topic<ReplicaComparison> DRIFT =
      table("drift", ReplicaComparison.class, comparison -> Keys.join(comparison.getDeployment()));
  public static final Topic<DeadLetterTotal> DEAD_LETTER_TOTALS =
      table("dead-letter-totals", DeadLetterTotal.class, DeadLetterTotal::getTopic);

  /** Compaction waits a week, so that a notifier that was down still sees an alert fire. */
  public static final Topic<Alert> ALERTS =
      topic(
          "alerts",
          Alert.class,
          Alert::getId,
          PARTITIONS,
          Map.of("cleanup.policy", "compact", "min.compaction.lag.ms", millis(Duration.ofDays(7))));

  /** Written by people, and read by the notifier and the page. */
  public static final Topic<Silence> SILENCES =
      topic(
          "silences",
          Silence.class,
          Silence::getId,
          1,
          kept("compact,delete", Duration.ofDays(45)));

  public static final List<Topic<?>> INPUTS =
      List.of(TOKENS, METRICS, ACTIVITIES, CAPACITY, RUNS, REQUESTS, ANSWERS);

  public static final List<Topic<?>> OUTPUTS =
      List.of(
          VIOLATIONS,
          TOKEN_WINDOWS,
          TOKEN_TOTALS,
          EPISODES,
          LAG_WINDOWS,
          FLEET_STATUS,
          TRIALS,
          RANKINGS,
          ALERTS,
          DEAD_LETTERS,
          DEAD_LETTER_TOTALS,
          DRIFT);

  public static final List<Topic<?>> ALL =
      Stream.of(INPUTS, OUTPUTS, List.<Topic<?>>of(SILENCES)).flatMap(List::stream).toList();

  public Topics {
    if (!prefix.matches("[A-Za-z0-9._-]{1,100}")) {
      throw new IllegalArgumentException(
          "must be 1 to 100 letters, digits, dots, hyphens or underscores");
    }
  }

  /** The topic's name in Kafka. */
  public String name(Topic<?> topic) {
    return prefix + "." + topic.name();
  }

  /** Finds a topic by its name, with or without the prefix. */
  public Optional<Topic<?>> find(String name) {
    return ALL.stream().filter(t -> t.name().equals(name) || name(t).equals(name)).findFirst();
  }

  private static <T extends SpecificRecord> Topic<T> fleetEvents(
      String name, Class<T> type, Function<T, FleetId> fleet) {
    return topic(
        name, type, fleet.andThen(Keys::of), PARTITIONS, kept("delete", Duration.ofDays(45)));
  }

  private static <T extends SpecificRecord> Topic<T> evidence(
      String name, Class<T> type, Function<T, String> key) {
    return topic(name, type, key, PARTITIONS, capped(Duration.ofDays(7), GIB));
  }

  private static <T extends SpecificRecord> Topic<T> history(
      String name, Class<T> type, Function<T, String> key) {
    return topic(name, type, key, PARTITIONS, kept("compact,delete", Duration.ofDays(30)));
  }

  private static <T extends SpecificRecord> Topic<T> table(
      String name, Class<T> type, Function<T, String> key) {
    return topic(name, type, key, PARTITIONS, Map.of("cleanup.policy", "compact"));
  }

  private static <T extends SpecificRecord> Topic<T> topic(
      String name,
      Class<T> type,
      Function<T, String> key,
      int partitions,
      Map<String, String> own) {
    Map<String, String> settings = new HashMap<>(own);
    // Retention goes by record timestamps, which would delete backfilled history at once.
    settings.put("message.timestamp.type", "LogAppendTime");
    // The open segment is never compacted, and every instance reads these topics whole at start.
    if (settings.getOrDefault("cleanup.policy", "").contains("compact")) {
      settings.put("segment.bytes", Long.toString(LEAST_SEGMENT_BYTES));
    }
    return new Topic<>(name, type, Records.schemaOf(type), key, partitions, Map.copyOf(settings));
  }

  private static Map<String, String> kept(String policy, Duration retention) {
    return Map.of("cleanup.policy", policy, "retention.ms", millis(retention));
  }

  /** Only closed segments are deleted, so a segment must be much smaller than the cap. */
  private static Map<String, String> capped(Duration retention, long bytesPerPartition) {
    return Map.of(
        "cleanup.policy", "delete",
        "retention.ms", millis(retention),
        "retention.bytes", Long.toString(bytesPerPartition),
        "segment.ms", millis(Collections.max(List.of(retention.dividedBy(6), LEAST_SEGMENT_TIME))),
        "segment.bytes", Long.toString(bytesPerPartition / 8));
  }

  private static String millis(Duration duration) {
    return Long.toString(duration.toMillis());
  }
}
