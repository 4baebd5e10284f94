package io.fleetwatch.app.embedded;

import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;

/** Confluent's compatibility levels. */
public enum Compatibility {
  NONE,
  BACKWARD,
  BACKWARD_TRANSITIVE,
  FORWARD,
  FORWARD_TRANSITIVE,
  FULL,
  FULL_TRANSITIVE;

  /** What keeps a schema from following the earlier ones, which are given oldest first. */
  public List<String> faults(Schema next, List<Schema> earlier) {
    int from = name().endsWith("TRANSITIVE") ? 0 : Math.max(0, earlier.size() - 1);
    List<String> faults = new ArrayList<>();
    for (Schema old : earlier.subList(from, earlier.size())) {
      if (name().matches("(BACKWARD|FULL).*")) {
        faults.addAll(unreadable(next, old));
      }
      if (name().matches("(FORWARD|FULL).*")) {
        faults.addAll(unreadable(old, next));
      }
    }
    return faults;
  }

  private static List<String> unreadable(Schema reader, Schema writer) {
    return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
        .getResult()
        .getIncompatibilities()
        .stream()
        .map(fault -> fault.getType() + " at " + fault.getLocation() + ": " + fault.getMessage())
        .toList();
  }
}
