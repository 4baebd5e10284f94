package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.merge.PollMerge;
import io.fleetwatch.schemas.merge.RunMerge;
import io.fleetwatch.schemas.merge.Versions;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.schemas.state.RunMarks;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** All that is known of one fleet. Merging gives the same timeline in any order, however often. */
public record Timeline(FleetId fleet, FactTable facts) {
  /** A timeline on the heap, of one fleet's records from the five topics. */
  public static Timeline of(FleetId fleet, List<? extends SpecificRecord> reports) {
    Timeline timeline = new Timeline(fleet, new MemoryFacts());
    reports.forEach(report -> FleetReport.of(report).entries().forEach(timeline::merge));
    return timeline;
  }

  /** Adds a fact, and returns the earliest time that this affects, or null if it was no news. */
  public @Nullable Instant merge(FleetReport.Entry entry) {
    Fact fact = entry.fact();
    if (fact.getBody() instanceof Run mark) {
      return mergeRun(mark, fact.getObservedAt());
    }
    Fact known = facts.get(entry.kind(), fact.getTime(), entry.id());
    Fact merged = known == null ? fact : merged(known, fact);
    if (merged.equals(known)) {
      return null;
    }
    facts.put(entry.kind(), entry.id(), merged);
    return known != null && known.getBody().equals(merged.getBody()) ? null : fact.getTime();
  }

  public <T> List<T> between(FactKind<T> kind, Instant from, Instant to) {
    List<Fact> found = facts.between(kind, from, to);
    List<T> bodies = new ArrayList<>(found.size());
    for (Fact fact : found) {
      bodies.add(kind.of(fact));
    }
    return bodies;
  }

  public <T> @Nullable T before(FactKind<T> kind, Instant time) {
    Fact fact = facts.before(kind, time);
    return fact == null ? null : kind.of(fact);
  }

  public <T> @Nullable T from(FactKind<T> kind, Instant time) {
    Fact fact = facts.from(kind, time);
    return fact == null ? null : kind.of(fact);
  }

  /** The time of the first fact of any of these kinds at or after {@code time}, or forever. */
  public Instant next(Instant time, List<? extends FactKind<?>> kinds) {
    Instant next = Instants.FOREVER;
    for (FactKind<?> kind : kinds) {
      Fact fact = facts.from(kind, time);
      next = fact == null ? next : Instants.min(next, fact.getTime());
    }
    return next;
  }

  /** Metrics are backfilled from before the first poll, so the first policy covers them too. */
  public @Nullable FleetPolicy policyAt(Instant time) {
    FleetPolicy inForce = before(FactKind.POLICY, time.plusMillis(1));
    return inForce != null ? inForce : from(FactKind.POLICY, time);
  }

  public boolean isInRun(Instant time) {
    return !RunWindow.between(this, time, time.plusMillis(1)).isEmpty();
  }

  private @Nullable Instant mergeRun(Run mark, Instant markedAt) {
    String id = mark.getRunId();
    Fact stored = facts.get(FactKind.RUN_MARKS, Instants.BEGINNING, id);
    RunMarks known = stored == null ? null : FactKind.RUN_MARKS.of(stored);
    RunMarks merged = RunMerge.with(known, mark, markedAt);
    Instant latest = RunMerge.markedAt(merged);
    facts.put(FactKind.RUN_MARKS, id, new Fact(Instants.BEGINNING, latest, merged));

    Run run = merged.getRun();
    if (run.getStart() == null || (known != null && run.equals(known.getRun()))) {
      return null;
    }
    Instant oldStart = known == null ? null : known.getRun().getStart();
    if (oldStart != null) {
      facts.delete(FactKind.RUN, oldStart, id);
    }
    facts.put(FactKind.RUN, id, new Fact(run.getStart(), latest, run));
    return oldStart == null ? run.getStart() : Instants.min(oldStart, run.getStart());
  }

  private static Fact merged(Fact known, Fact fresh) {
    if (known.getBody() instanceof CapacityPoll a && fresh.getBody() instanceof CapacityPoll b) {
      return new Fact(known.getTime(), known.getObservedAt(), PollMerge.of(a, b));
    }
    if (known.getBody() instanceof FleetPolicy a && fresh.getBody() instanceof FleetPolicy b) {
      return new Fact(known.getTime(), known.getObservedAt(), PollMerge.of(a, b));
    }
    return Versions.replaces(fresh, known) ? fresh : known;
  }
}
