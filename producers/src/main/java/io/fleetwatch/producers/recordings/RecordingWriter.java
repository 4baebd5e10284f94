package io.fleetwatch.producers.recordings;

import static io.fleetwatch.producers.recordings.Columns.ACCOUNT;
import static io.fleetwatch.producers.recordings.Columns.ALARM;
import static io.fleetwatch.producers.recordings.Columns.BAD_INPUT;
import static io.fleetwatch.producers.recordings.Columns.BREACHED;
import static io.fleetwatch.producers.recordings.Columns.CONFIG;
import static io.fleetwatch.producers.recordings.Columns.COST_WEIGHT;
import static io.fleetwatch.producers.recordings.Columns.CURRENT;
import static io.fleetwatch.producers.recordings.Columns.DESIRED;
import static io.fleetwatch.producers.recordings.Columns.END;
import static io.fleetwatch.producers.recordings.Columns.EXTERNAL_SCALER;
import static io.fleetwatch.producers.recordings.Columns.FAILURES_ONLY;
import static io.fleetwatch.producers.recordings.Columns.FAMILY;
import static io.fleetwatch.producers.recordings.Columns.FIRING;
import static io.fleetwatch.producers.recordings.Columns.INPUT_ASSUMED;
import static io.fleetwatch.producers.recordings.Columns.LOAD_THRESHOLD;
import static io.fleetwatch.producers.recordings.Columns.MAX_BREACH;
import static io.fleetwatch.producers.recordings.Columns.MAX_LAG;
import static io.fleetwatch.producers.recordings.Columns.MIX;
import static io.fleetwatch.producers.recordings.Columns.PERIOD;
import static io.fleetwatch.producers.recordings.Columns.POLICY_COOLDOWN;
import static io.fleetwatch.producers.recordings.Columns.POLICY_COUNTS_DESIRED;
import static io.fleetwatch.producers.recordings.Columns.POLICY_DATAPOINTS;
import static io.fleetwatch.producers.recordings.Columns.POLICY_EVALUATION;
import static io.fleetwatch.producers.recordings.Columns.POLICY_EXTERNAL_SCALER;
import static io.fleetwatch.producers.recordings.Columns.POLICY_FURTHER_RULES;
import static io.fleetwatch.producers.recordings.Columns.POLICY_INCLUSIVE;
import static io.fleetwatch.producers.recordings.Columns.POLICY_MAX;
import static io.fleetwatch.producers.recordings.Columns.POLICY_MAX_AVAILABILITY;
import static io.fleetwatch.producers.recordings.Columns.POLICY_MAX_LAG;
import static io.fleetwatch.producers.recordings.Columns.POLICY_METRIC;
import static io.fleetwatch.producers.recordings.Columns.POLICY_MIN;
import static io.fleetwatch.producers.recordings.Columns.POLICY_NAME;
import static io.fleetwatch.producers.recordings.Columns.POLICY_PERIOD;
import static io.fleetwatch.producers.recordings.Columns.POLICY_PLATFORM;
import static io.fleetwatch.producers.recordings.Columns.POLICY_SLO;
import static io.fleetwatch.producers.recordings.Columns.POLICY_STABILIZATION;
import static io.fleetwatch.producers.recordings.Columns.POLICY_THRESHOLD;
import static io.fleetwatch.producers.recordings.Columns.POLICY_WAKE;
import static io.fleetwatch.producers.recordings.Columns.PRICE;
import static io.fleetwatch.producers.recordings.Columns.REASON;
import static io.fleetwatch.producers.recordings.Columns.REASON_TEXT;
import static io.fleetwatch.producers.recordings.Columns.REGION;
import static io.fleetwatch.producers.recordings.Columns.RESOURCE;
import static io.fleetwatch.producers.recordings.Columns.RULE;
import static io.fleetwatch.producers.recordings.Columns.RUN_ID;
import static io.fleetwatch.producers.recordings.Columns.SAMPLE_AGE;
import static io.fleetwatch.producers.recordings.Columns.SHORTFALL_TEXT;
import static io.fleetwatch.producers.recordings.Columns.SIGNAL;
import static io.fleetwatch.producers.recordings.Columns.SLO;
import static io.fleetwatch.producers.recordings.Columns.SPIKE;
import static io.fleetwatch.producers.recordings.Columns.START;
import static io.fleetwatch.producers.recordings.Columns.STUDY;
import static io.fleetwatch.producers.recordings.Columns.TIME;
import static io.fleetwatch.producers.recordings.Columns.TOTAL;
import static io.fleetwatch.producers.recordings.Columns.UPDATED;
import static io.fleetwatch.producers.recordings.Columns.VALUE;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.avro.generic.GenericEnumSymbol;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.jspecify.annotations.Nullable;

/** Writes recordings as files that {@link Reading} reads back to the same facts. */
public final class RecordingWriter {
  /** The form of the tables. Activities are always the AWS CLI's JSON. */
  public enum Format {
    CSV,
    JSONL
  }

  private static final CSVFormat CSV = CSVFormat.RFC4180.builder().setRecordSeparator('\n').get();

  private final List<Recording> recordings;
  private final Path folder;
  private final Format format;
  private final List<Path> written = new ArrayList<>();

  private RecordingWriter(List<Recording> recordings, Path folder, Format format) {
    this.recordings = recordings;
    this.folder = folder;
    this.format = format;
  }

  /** Writes a file for each kind that has rows, and returns their paths. */
  public static List<Path> write(List<Recording> recordings, Path folder, Format format)
      throws IOException {
    Files.createDirectories(folder);
    RecordingWriter writer = new RecordingWriter(recordings, folder, format);
    writer.table(TableKind.RUNS, Recording::runs, Values::run);
    writer.table(TableKind.CAPACITY, Recording::polls, Values::poll);
    writer.table(TableKind.REQUESTS, Recording::tallies, Values::tally);
    writer.table(TableKind.METRICS, Recording::points, Values::point);
    writer.table(TableKind.ALARMS, Recording::transitions, Values::transition);
    writer.activities();
    return List.copyOf(writer.written);
  }

  /** Every file that {@link #write} might make in the folder, in any format. */
  public static List<Path> possibleFiles(Path folder) {
    return Arrays.stream(TableKind.values())
        .flatMap(kind -> Arrays.stream(Format.values()).map(format -> file(folder, kind, format)))
        .distinct()
        .toList();
  }

  private static Path file(Path folder, TableKind kind, Format format) {
    return folder.resolve(
        kind + (kind == TableKind.ACTIVITIES ? ".json" : format == Format.CSV ? ".csv" : ".jsonl"));
  }

  private <T> void table(
      TableKind kind, Function<Recording, List<T>> facts, BiConsumer<Values, T> fill)
      throws IOException {
    List<Map<Column, Object>> rows = new ArrayList<>();
    for (Recording recording : recordings) {
      for (T fact : facts.apply(recording)) {
        Values values = new Values();
        values.put(RESOURCE, recording.fleet().getResource());
        values.put(REGION, recording.fleet().getRegion());
        values.put(ACCOUNT, recording.fleet().getAccount());
        fill.accept(values, fact);
        rows.add(values.cells);
      }
    }
    if (rows.isEmpty()) {
      return;
    }
    List<Column> columns =
        kind.columns().stream()
            .filter(
                c -> kind.required().contains(c) || rows.stream().anyMatch(r -> r.containsKey(c)))
            .toList();
    try (Writer out = create(kind)) {
      if (format == Format.CSV) {
        csv(out, columns, rows);
      } else {
        jsonLines(out, columns, rows);
      }
    }
  }

  private static void csv(Writer out, List<Column> columns, List<Map<Column, Object>> rows)
      throws IOException {
    CSVPrinter printer = new CSVPrinter(out, CSV);
    printer.printRecord(columns);
    for (Map<Column, Object> row : rows) {
      printer.printRecord(columns.stream().map(column -> cell(row.get(column))).toList());
    }
  }

  private static String cell(@Nullable Object value) {
    if (value instanceof String text) {
      return Cells.guard(text);
    }
    return value instanceof Double number
        ? Row.plain(number)
        : value == null ? "" : value.toString();
  }

  private static void jsonLines(Writer out, List<Column> columns, List<Map<Column, Object>> rows)
      throws IOException {
    for (Map<Column, Object> row : rows) {
      ObjectNode json = JsonTable.JSON.createObjectNode();
      for (Column column : columns) {
        Object value = row.get(column);
        json.putPOJO(column.name(), value instanceof Instant ? value.toString() : value);
      }
      out.write(JsonTable.JSON.writeValueAsString(json) + "\n");
    }
  }

  private void activities() throws IOException {
    ObjectNode page = JsonTable.JSON.createObjectNode();
    ArrayNode all = page.putArray("ScalingActivities");
    recordings.forEach(r -> r.activities().forEach(a -> all.add(Activities.write(r.fleet(), a))));
    if (!all.isEmpty()) {
      try (Writer out = create(TableKind.ACTIVITIES)) {
        out.write(page.toPrettyString() + "\n");
      }
    }
  }

  private Writer create(TableKind kind) throws IOException {
    Path file = file(folder, kind, format);
    written.add(file);
    return Files.newBufferedWriter(file);
  }

  /** The cells of one row that have a value. */
  private static final class Values {
    private final Map<Column, Object> cells = new HashMap<>();

    void put(Column column, @Nullable Object value) {
      if (value != null && !value.equals("")) {
        cells.put(
            column, value instanceof GenericEnumSymbol<?> symbol ? Records.word(symbol) : value);
      }
    }

    void run(Run run) {
      put(RUN_ID, run.getRunId());
      put(STUDY, run.getStudy());
      put(FAMILY, run.getFamily());
      put(CONFIG, run.getConfig());
      put(MIX, run.getMix());
      put(START, run.getStart());
      put(SPIKE, run.getSpike());
      put(END, run.getEnd());
      put(PRICE, run.getPricePerHour());
      put(LOAD_THRESHOLD, run.getLoadThreshold());
      put(SLO, run.getSloSeconds());
      put(MAX_LAG, run.getMaxLagSeconds());
      put(MAX_BREACH, run.getMaxBreachPercent());
      put(COST_WEIGHT, run.getCostWeight());
      put(EXTERNAL_SCALER, run.getExternalScaler());
      put(BAD_INPUT, run.getBadInput());
      put(INPUT_ASSUMED, run.getInputAssumed());
      put(FAILURES_ONLY, run.getFailuresOnly());
      policy(run.getPolicy());
    }

    void poll(Poll poll) {
      put(TIME, poll.time());
      put(DESIRED, poll.counts().getDesired());
      put(CURRENT, poll.counts().getCurrent());
      put(REASON, poll.counts().getReason());
      put(REASON_TEXT, poll.counts().getReasonText());
      put(SHORTFALL_TEXT, poll.counts().getShortfallText());
      put(UPDATED, poll.counts().getUpdated());
      put(SAMPLE_AGE, poll.counts().getAgeSeconds());
      policy(poll.policy());
    }

    void tally(RequestTally tally) {
      put(TIME, tally.getTime());
      put(TOTAL, tally.getTotal());
      put(BREACHED, tally.getBreached());
    }

    void point(MetricPoint point) {
      put(TIME, point.getTime());
      put(SIGNAL, point.getSignal());
      put(PERIOD, point.getPeriodSeconds());
      put(VALUE, point.getValue());
      put(RULE, point.getRule());
    }

    void transition(AlarmTransition transition) {
      put(TIME, transition.getTime());
      put(ALARM, transition.getAlarm());
      put(FIRING, transition.getFiring());
    }

    private void policy(@Nullable FleetPolicy policy) {
      if (policy != null) {
        put(POLICY_NAME, policy.getName());
        put(POLICY_METRIC, policy.getLoadMetric());
        put(POLICY_THRESHOLD, policy.getLoadThreshold());
        put(POLICY_INCLUSIVE, policy.getThresholdInclusive());
        put(POLICY_SLO, policy.getSloSeconds());
        put(POLICY_EVALUATION, policy.getAlarmEvaluationSeconds());
        put(POLICY_MAX_LAG, policy.getMaxDecisionLagSeconds());
        put(POLICY_MIN, policy.getMinCapacity());
        put(POLICY_MAX, policy.getMaxCapacity());
        put(POLICY_PLATFORM, policy.getPlatform());
        put(POLICY_PERIOD, policy.getAlarmPeriodSeconds());
        put(POLICY_DATAPOINTS, policy.getAlarmDatapoints());
        put(POLICY_STABILIZATION, policy.getStabilizationSeconds());
        put(POLICY_COOLDOWN, policy.getCooldownSeconds());
        put(POLICY_COUNTS_DESIRED, policy.getLoadCountsDesired() ? true : null);
        put(POLICY_WAKE, policy.getWakeThreshold());
        put(POLICY_MAX_AVAILABILITY, policy.getMaxAvailabilityLagSeconds());
        put(POLICY_FURTHER_RULES, FurtherRules.write(policy.getFurtherRules()));
        put(POLICY_EXTERNAL_SCALER, policy.getExternalScaler() ? true : null);
      }
    }
  }
}
