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

  /** How many files there are, which is the number of the format that this version writes. */
  public static int count() {
    int count = 0;
    while (ReleasedSchemas.class.getResource(file(count + 1)) != null) {
      count++;
    }
    return count;
  }

  /** One list of record schemas per file, oldest first. */
  public static List<List<Schema>> load() {
    List<List<Schema>> releases = new ArrayList<>();
    while (true) {
      try (InputStream in = ReleasedSchemas.class.getResourceAsStream(file(releases.size() + 1))) {
        if (in == null) {
          return releases;
        }
        releases.add(new Schema.Parser().parse(in).getTypes());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static String file(int number) {
    return "released/" + number + ".avsc";
  }
}
