package io.fleetwatch.schemas.merge;

import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.state.RunMarks;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecordBase;
import org.jspecify.annotations.Nullable;

/** Merges a run's marks field by field. Of two values, the one marked later stands. */
public final class RunMerge {
  private RunMerge() {}

  /**
   * The marks with one more. Neither argument is changed.
   *
   * @param known null for the run's first mark
   */
  public static RunMarks with(@Nullable RunMarks known, Run mark, Instant markedAt) {
    Run run = known == null ? new Run() : Run.newBuilder(known.getRun()).build();
    Map<String, Long> stamps = new HashMap<>(known == null ? Map.of() : known.getMarkedAt());
    long at = markedAt.toEpochMilli();
    for (Schema.Field field : run.getSchema().getFields()) {
      Object value = mark.get(field.pos());
      long stamp = stamps.getOrDefault(field.name(), Long.MIN_VALUE);
      if (value != null && (at > stamp || (at == stamp && isGreater(mark, run, field)))) {
        run.put(field.pos(), value);
        stamps.put(field.name(), at);
      }
    }
    return new RunMarks(run, stamps);
  }

  /** When the run was last marked. */
  public static Instant markedAt(RunMarks marks) {
    return Instant.ofEpochMilli(Collections.max(marks.getMarkedAt().values()));
  }

  /** Between marks of one instant the choice is arbitrary, but the same everywhere. */
  static boolean isGreater(SpecificRecordBase a, SpecificRecordBase b, Schema.Field field) {
    return a.getSpecificData().compare(a.get(field.pos()), b.get(field.pos()), field.schema()) > 0;
  }
}
