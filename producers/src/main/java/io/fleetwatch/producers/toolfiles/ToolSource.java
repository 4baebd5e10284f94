package io.fleetwatch.producers.toolfiles;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.Reader;
import java.time.ZoneId;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A tool's file, to be read once, in the syntax of its format. */
public interface ToolSource {
  /** A row whose cells can't be read is reported and passed over. */
  void eachRow(Consumer<CsvRow> reader) throws IOException;

  JsonParser json() throws IOException;

  Reader text() throws IOException;

  /** The zone of the machine that wrote the file, if known. */
  @Nullable ZoneId zone();
}
