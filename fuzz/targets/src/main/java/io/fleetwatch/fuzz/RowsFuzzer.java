package io.fleetwatch.fuzz;

import static io.fleetwatch.fuzz.Invariants.require;

import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.recordings.BadInput;
import io.fleetwatch.producers.recordings.Placed;
import io.fleetwatch.producers.recordings.Rows;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Any body, posted as each kind of rows, is refused or gives sound facts. */
public final class RowsFuzzer {
  private RowsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    read(bytes, Rows::polls, Invariants::check);
    read(bytes, Rows::tallies, Invariants::check);
    read(bytes, Rows::points, Invariants::check);
    read(bytes, Rows::runMarks, run -> require(!run.getRunId().isEmpty(), "a run has an id"));
  }

  private static <T> void read(
      byte[] body, Function<Rows, List<Placed<T>>> facts, Consumer<T> check) {
    try {
      Rows rows = new Rows("body", body, Lease.unlimited());
      for (Placed<T> row : facts.apply(rows)) {
        require(row.place().line() >= 1 && row.place().line() <= body.length, "a row has a line");
        check.accept(row.fact());
      }
      rows.problems().forEach(problem -> Invariants.checkRefusal(problem.cause()));
    } catch (BadInput e) {
      Invariants.checkRefusal(e.getMessage());
    }
  }
}
