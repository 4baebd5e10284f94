package io.fleetwatch.schemas;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;

/**
 * Every schema that any release has written with. Each release that changed one has a numbered file
 * under {@code released/}, holding the union of all its records. A file is never edited.
 */
public final class ReleasedSchemas {
  private ReleasedSchemas() {}

  /** One list of record schemas per file, oldest first. */
  public static List<List<Schema>> load() {
    List<List<Schema>> releases = new ArrayList<>();
    while (true) {
      try (InputStream in =
          ReleasedSchemas.class.getResourceAsStream(
              "released/" + (releases.size() + 1) + ".avsc")) {
        if (in == null) {
          return releases;
        }
        releases.add(new Schema.Parser().parse(in).getTypes());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
