package io.fleetwatch.producers.recordings;

import static io.fleetwatch.producers.recordings.Columns.ACCOUNT;
import static io.fleetwatch.producers.recordings.Columns.ACTIVITY_ID;
import static io.fleetwatch.producers.recordings.Columns.ALARM;
import static io.fleetwatch.producers.recordings.Columns.BAD_INPUT;
import static io.fleetwatch.producers.recordings.Columns.BREACHED;
import static io.fleetwatch.producers.recordings.Columns.CAUSE;
import static io.fleetwatch.producers.recordings.Columns.CONFIG;
import static io.fleetwatch.producers.recordings.Columns.COST_WEIGHT;
import static io.fleetwatch.producers.recordings.Columns.CURRENT;
import static io.fleetwatch.producers.recordings.Columns.DESCRIPTION;
import static io.fleetwatch.producers.recordings.Columns.DESIRED;
import static io.fleetwatch.producers.recordings.Columns.END;
import static io.fleetwatch.producers.recordings.Columns.EXTERNAL_SCALER;
import static io.fleetwatch.producers.recordings.Columns.FAILURES_ONLY;
import static io.fleetwatch.producers.recordings.Columns.FAMILY;
import static io.fleetwatch.producers.recordings.Columns.FIRING;
import static io.fleetwatch.producers.recordings.Columns.GROUP_ARN;
import static io.fleetwatch.producers.recordings.Columns.GROUP_NAME;
import static io.fleetwatch.producers.recordings.Columns.INPUT_ASSUMED;
import static io.fleetwatch.producers.recordings.Columns.LOAD_THRESHOLD;
import static io.fleetwatch.producers.recordings.Columns.MAX_BREACH;
import static io.fleetwatch.producers.recordings.Columns.MAX_LAG;
import static io.fleetwatch.producers.recordings.Columns.MIX;
import static io.fleetwatch.producers.recordings.Columns.NOT_SCALED;
import static io.fleetwatch.producers.recordings.Columns.PERIOD;
import static io.fleetwatch.producers.recordings.Columns.POLICY;
import static io.fleetwatch.producers.recordings.Columns.POLL_DETAILS;
import static io.fleetwatch.producers.recordings.Columns.PRICE;
import static io.fleetwatch.producers.recordings.Columns.READING;
import static io.fleetwatch.producers.recordings.Columns.REGION;
import static io.fleetwatch.producers.recordings.Columns.RESOURCE;
import static io.fleetwatch.producers.recordings.Columns.RULE;
import static io.fleetwatch.producers.recordings.Columns.RUN_ID;
import static io.fleetwatch.producers.recordings.Columns.SIGNAL;
import static io.fleetwatch.producers.recordings.Columns.SLO;
import static io.fleetwatch.producers.recordings.Columns.SPIKE;
import static io.fleetwatch.producers.recordings.Columns.START;
import static io.fleetwatch.producers.recordings.Columns.START_TIME;
import static io.fleetwatch.producers.recordings.Columns.STATUS_CODE;
import static io.fleetwatch.producers.recordings.Columns.STATUS_MESSAGE;
import static io.fleetwatch.producers.recordings.Columns.STUDY;
import static io.fleetwatch.producers.recordings.Columns.TIME;
import static io.fleetwatch.producers.recordings.Columns.TOTAL;
import static io.fleetwatch.producers.recordings.Columns.VALUE;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toUnmodifiableSet;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The tables of a recording. */
enum TableKind {
  RUNS,
  CAPACITY,
  REQUESTS,
  METRICS,
  ALARMS,
  ACTIVITIES;

  private static final Set<String> KEYS =
      Arrays.stream(values())
          .flatMap(kind -> kind.columns().stream())
          .map(Column::key)
          .collect(toUnmodifiableSet());

  static boolean isColumn(String key) {
    return KEYS.contains(key);
  }

  static boolean anyIsCompleteWith(Set<String> keys) {
    return Arrays.stream(values())
        .anyMatch(kind -> kind.required().stream().allMatch(c -> keys.contains(c.key())));
  }

  /** The kind that the table comes closest to, so that a missing column can be named. */
  static Optional<TableKind> of(Table table) {
    List<TableKind> complete =
        Arrays.stream(values()).filter(k -> k.missing(table).isEmpty()).toList();
    if (complete.size() > 1) {
      throw new BadInput(
          table.headerLine(),
          "the table has the columns of %s; save each kind as a file of its own"
              .formatted(complete.stream().map(TableKind::toString).collect(joining(" and "))));
    }
    return Arrays.stream(values())
        .filter(kind -> kind.resembles(table))
        .max(Comparator.comparingDouble(kind -> kind.share(table)));
  }

  List<Column> required() {
    return switch (this) {
      case RUNS -> List.of(RUN_ID, RESOURCE, CONFIG, MIX, START, END);
      case CAPACITY -> List.of(TIME, RESOURCE, DESIRED, CURRENT);
      case REQUESTS -> List.of(TIME, RESOURCE, TOTAL, BREACHED);
      case METRICS -> List.of(TIME, RESOURCE, SIGNAL, PERIOD, VALUE);
      case ALARMS -> List.of(TIME, RESOURCE, ALARM, FIRING);
      case ACTIVITIES -> List.of(ACTIVITY_ID, START_TIME, DESCRIPTION, CAUSE, STATUS_CODE);
    };
  }

  /** The required columns, then the optional ones. */
  List<Column> columns() {
    List<Column> optional =
        switch (this) {
          case RUNS ->
              List.of(
                  STUDY,
                  FAMILY,
                  SPIKE,
                  PRICE,
                  LOAD_THRESHOLD,
                  SLO,
                  MAX_LAG,
                  MAX_BREACH,
                  COST_WEIGHT,
                  EXTERNAL_SCALER,
                  BAD_INPUT,
                  INPUT_ASSUMED,
                  FAILURES_ONLY);
          case ACTIVITIES ->
              List.of(RESOURCE, STATUS_MESSAGE, NOT_SCALED, GROUP_NAME, GROUP_ARN, READING);
          case CAPACITY -> POLL_DETAILS;
          case METRICS -> List.of(RULE);
          default -> List.of();
        };
    List<Column> policy = this == RUNS || this == CAPACITY ? POLICY : List.of();
    return Stream.of(required(), optional, List.of(REGION, ACCOUNT), policy)
        .flatMap(List::stream)
        .toList();
  }

  List<Column> missing(Table table) {
    return required().stream().filter(column -> !table.has(column)).toList();
  }

  private boolean resembles(Table table) {
    return share(table) >= 0.5
        && required().stream()
            .anyMatch(c -> table.has(c) && !c.equals(TIME) && !c.equals(RESOURCE));
  }

  private double share(Table table) {
    return 1 - (double) missing(table).size() / required().size();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
