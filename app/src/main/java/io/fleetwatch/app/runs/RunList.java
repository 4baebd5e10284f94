package io.fleetwatch.app.runs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.runs.RunBook.Listed;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.producers.recordings.BadInput;
import io.fleetwatch.producers.recordings.FleetNames;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.fleets.FleetId;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** One page of the live runs, latest first. */
public final class RunList {
  private static final int DEFAULT_LIMIT = 100;
  private static final int MAX_LIMIT = 1000;

  private Predicate<Listed> wanted = listed -> true;
  private int limit = DEFAULT_LIMIT;

  /** Throws {@link BadInput} for a parameter that is unknown or wrong. */
  public RunList(Iterable<Map.Entry<String, String>> query) {
    query.forEach(parameter -> apply(parameter.getKey(), parameter.getValue()));
  }

  private void apply(String name, String value) {
    if (name.equals("limit")) {
      limit = value.matches("\\d{1,4}") ? Integer.parseInt(value) : 0;
      if (limit < 1 || limit > MAX_LIMIT) {
        throw new BadInput("limit must be from 1 to " + MAX_LIMIT + ".");
      }
    } else {
      wanted = wanted.and(filter(name, value));
    }
  }

  private static Predicate<Listed> filter(String name, String value) {
    return switch (name) {
      case "run_id" -> listed -> value.equals(listed.run().getRunId());
      case "study" -> listed -> value.equals(listed.run().getStudy());
      case "resource" ->
          listed ->
              FleetNames.mayMean(FleetId.newBuilder().setResource(value).build(), listed.fleet());
      case "region" -> listed -> value.equals(listed.fleet().getRegion());
      // A fleet that is polled without a role has no account on record.
      case "account" -> listed -> List.of(value, "").contains(listed.fleet().getAccount());
      case "open" -> {
        if (!value.matches("true|false")) {
          throw new BadInput("open must be true or false.");
        }
        yield listed -> (listed.run().getEnd() == null) == Boolean.parseBoolean(value);
      }
      case "cursor" -> {
        String last = decode(value);
        yield listed -> position(listed).compareTo(last) < 0;
      }
      default ->
          throw new BadInput(
              "There is no parameter "
                  + name
                  + ". Use run_id, study, resource, region, account, open, limit or cursor.");
    };
  }

  public ObjectNode page(RowPublisher recorder) {
    List<Listed> runs =
        recorder.runs().stream()
            .filter(wanted)
            .sorted(Comparator.comparing(RunList::position).reversed())
            .toList();
    ObjectNode page = JsonNodeFactory.instance.objectNode();
    ArrayNode items = page.putArray("items");
    for (Listed listed : runs.subList(0, Math.min(limit, runs.size()))) {
      FleetId fleet = listed.fleet();
      items.add(
          RecordJson.of(listed.run())
              .put("resource", fleet.getResource())
              .put("region", fleet.getRegion())
              .put("account", fleet.getAccount())
              .put("polled", recorder.hasPolls(fleet)));
    }
    return page.put("next", runs.size() > limit ? encode(position(runs.get(limit - 1))) : null);
  }

  private static String position(Listed listed) {
    Instant start = Objects.requireNonNullElse(listed.run().getStart(), Instant.EPOCH);
    return "%015d %s"
        .formatted(
            start.toEpochMilli(), Keys.join(Keys.of(listed.fleet()), listed.run().getRunId()));
  }

  private static String encode(String position) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(position.getBytes(UTF_8));
  }

  private static String decode(String cursor) {
    try {
      String position = new String(Base64.getUrlDecoder().decode(cursor), UTF_8);
      if (position.matches("(?s)\\d{15} .+")) {
        return position;
      }
    } catch (IllegalArgumentException expected) {
      // Refused below, like any other cursor that is not ours.
    }
    throw new BadInput("cursor must be the `next` of an earlier page.");
  }
}
