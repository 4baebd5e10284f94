package io.fleetwatch.producers.recordings;

import io.fleetwatch.producers.toolfiles.ToolFormat;
import io.fleetwatch.producers.toolfiles.ToolOutput;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Another tool's file, read but not yet given to a run or a fleet.
 *
 * @param badRows the rows that were left out
 * @param failure why it could not be read to its end, if it could not
 */
record ToolFile(
    Path path,
    ToolFormat format,
    ToolOutput output,
    List<Problem> badRows,
    @Nullable Problem failure) {
  Place place() {
    return Place.of(path.toString());
  }

  String name() {
    return String.valueOf(path.getFileName());
  }
}
