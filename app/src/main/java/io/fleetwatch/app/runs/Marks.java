package io.fleetwatch.app.runs;

import io.fleetwatch.schemas.fleets.Run;
import java.time.Instant;
import java.util.Arrays;

/** One run's marks, merged field by field. Of two values, the one marked later stands. */
final class Marks {
  private final Run merged = new Run();
  private final Instant[] markedAt = new Instant[merged.getSchema().getFields().size()];

  Marks() {
    Arrays.fill(markedAt, Instant.MIN);
  }

  Marks add(Run mark, Instant at) {
    for (int field = 0; field < markedAt.length; field++) {
      if (mark.get(field) != null && !at.isBefore(markedAt[field])) {
        merged.put(field, mark.get(field));
        markedAt[field] = at;
      }
    }
    return this;
  }

  Run run() {
    return Run.newBuilder(merged).build();
  }
}
