package io.fleetwatch.app.study;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.producers.recordings.Poll;
import io.fleetwatch.producers.recordings.Recording;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.specific.SpecificData;
import org.jspecify.annotations.Nullable;

/**
 * A hash of recordings' facts that stays the same when their records gain fields, so that files
 * imported again after an upgrade land in the namespace that they already have.
 */
final class RecordingDigest {
  private static final int BYTES = 4;

  /** How many fields always count. Later ones count unless they have their default. */
  private static final Map<String, Integer> FIELDS =
      Map.of(
          "FleetId", 4,
          "Run", 15,
          "FleetPolicy", 9,
          "CapacityPoll", 3,
          "RequestTally", 3,
          "MetricPoint", 4,
          "Activity", 11,
          "AlarmTransition", 3);

  /** Their words name files, and the same files may be imported from another folder. */
  private static final Set<String> ONLY_PRESENCE_COUNTS = Set.of("bad_input", "input_assumed");

  private RecordingDigest() {}

  static String of(List<Recording> recordings) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      recordings.stream()
          .flatMap(
              r ->
                  Stream.<List<?>>of(
                      List.of(r.fleet()),
                      r.runs(),
                      r.polls(),
                      r.tallies(),
                      r.points(),
                      r.activities(),
                      r.transitions()))
          .flatMap(List::stream)
          .forEach(fact -> digest.update(text(fact).getBytes(UTF_8)));
      return HexFormat.of().formatHex(digest.digest(), 0, BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }

  private static String text(@Nullable Object value) {
    if (value instanceof Poll poll) {
      return "Poll[counts=" + text(poll.counts()) + ", policy=" + text(poll.policy()) + "]";
    }
    if (!(value instanceof IndexedRecord record)) {
      return SpecificData.get().toString(value);
    }
    StringJoiner members = new StringJoiner(", ", "{", "}");
    int always = FIELDS.getOrDefault(record.getSchema().getName(), Integer.MAX_VALUE);
    for (Schema.Field field : record.getSchema().getFields()) {
      String member = text(record.get(field.pos()));
      if (field.pos() < always || !member.equals(text(SpecificData.get().getDefaultValue(field)))) {
        members.add(
            '"'
                + field.name()
                + "\": "
                + (ONLY_PRESENCE_COUNTS.contains(field.name()) ? "" : member));
      }
    }
    return members.toString();
  }
}
