package io.fleetwatch.producers.toolfiles;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A row's cells, by the names in {@link ToolFormat#columns}. A cell that is wrong throws. */
public interface CsvRow {
  /** Empty if the cell is, or if there is no such column. */
  String text(String column);

  /** Never negative. */
  @Nullable Double numberIfAny(String column);

  double number(String column);

  long count(String column);

  boolean flag(String column);

  Instant time(String column);
}
