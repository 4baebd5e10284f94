package io.fleetwatch.streams.lag;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.schemas.state.RunMarks;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificData;
import org.jspecify.annotations.Nullable;

/** All that is known of one fleet. Merging gives the same timeline in any order, however often. */
record Timeline(FleetId fleet, FactTable facts) {
  /** After the time of reading, the tie-breaks are arbitrary but the same everywhere. */
  private static final Comparator<Fact> PRECEDENCE =
      Comparator.comparing(Fact::getObservedAt)
          .thenComparing(Timeline::isFinished)
          .thenComparing(Comparator.naturalOrder());

  /** Adds a fact, and returns the earliest time that this affects, or null if it was no news. */
  @Nullable Instant merge(Report.Entry entry) {
    Fact fact = entry.fact();
    if (fact.getBody() instanceof Run mark) {
      return mergeRun(mark, fact.getObservedAt());
    }
    Fact known = facts.get(entry.kind(), fact.getTime(), entry.id());
    if (known != null && PRECEDENCE.compare(fact, known) <= 0) {
      return null;
    }
    facts.put(entry.kind(), entry.id(), fact);
    return known != null && known.getBody().equals(fact.getBody()) ? null : fact.getTime();
  }

  <T> List<T> between(Kind<T> kind, Instant from, Instant to) {
    return facts.between(kind, from, to).stream().map(kind::of).toList();
  }

  <T> @Nullable T before(Kind<T> kind, Instant time) {
    Fact fact = facts.before(kind, time);
    return fact == null ? null : kind.of(fact);
  }

  <T> @Nullable T from(Kind<T> kind, Instant time) {
    Fact fact = facts.from(kind, time);
    return fact == null ? null : kind.of(fact);
  }

  /** The time of the first fact of any of these kinds at or after {@code time}, or forever. */
  Instant next(Instant time, Kind<?>... kinds) {
    Instant next = Times.FOREVER;
    for (Kind<?> kind : kinds) {
      Fact fact = facts.from(kind, time);
      next = fact == null ? next : Times.min(next, fact.getTime());
    }
    return next;
  }

  /** Metrics are backfilled from before the first poll, so the first policy covers them too. */
  @Nullable FleetPolicy policyAt(Instant time) {
    FleetPolicy inForce = before(Kind.POLICY, time.plusMillis(1));
    return inForce != null ? inForce : from(Kind.POLICY, time);
  }

  private @Nullable Instant mergeRun(Run mark, Instant markedAt) {
    String id = mark.getRunId();
    Fact stored = facts.get(Kind.RUN_MARKS, Times.BEGINNING, id);
    RunMarks known =
        stored == null
            ? RunMarks.newBuilder().setRun(Run.newBuilder().setRunId(id).build()).build()
            : Kind.RUN_MARKS.of(stored);
    RunMarks merged = withMark(known, mark, markedAt.toEpochMilli());
    Instant latest = stored == null ? markedAt : Times.max(markedAt, stored.getObservedAt());
    facts.put(Kind.RUN_MARKS, id, new Fact(Times.BEGINNING, latest, merged));

    Run run = merged.getRun();
    if (run.getStart() == null || run.equals(known.getRun())) {
      return null;
    }
    Instant oldStart = known.getRun().getStart();
    if (oldStart != null) {
      facts.delete(Kind.RUN, oldStart, id);
    }
    facts.put(Kind.RUN, id, new Fact(run.getStart(), latest, run));
    return oldStart == null ? run.getStart() : Times.min(oldStart, run.getStart());
  }

  private static RunMarks withMark(RunMarks known, Run mark, long markedAt) {
    Run run = Run.newBuilder(known.getRun()).build();
    Map<String, Long> stamps = new HashMap<>(known.getMarkedAt());
    SpecificData model = run.getSpecificData();
    for (Schema.Field field : run.getSchema().getFields()) {
      Object value = mark.get(field.pos());
      long stamp = stamps.getOrDefault(field.name(), Long.MIN_VALUE);
      if (value != null
          && (markedAt > stamp
              || (markedAt == stamp
                  && model.compare(value, run.get(field.pos()), field.schema()) > 0))) {
        run.put(field.pos(), value);
        stamps.put(field.name(), markedAt);
      }
    }
    return new RunMarks(run, stamps);
  }

  private static boolean isFinished(Fact fact) {
    return fact.getBody() instanceof Activity activity
        && activity.getStatus() != ActivityStatus.PENDING
        && activity.getStatus() != ActivityStatus.IN_PROGRESS;
  }
}
