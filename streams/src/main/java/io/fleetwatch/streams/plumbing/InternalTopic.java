package io.fleetwatch.streams.plumbing;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import java.util.List;
import java.util.Optional;

/**
 * A topic that Kafka Streams would create for itself, with settings that some services refuse. It
 * has no public way to list them, so they are listed here, and a test holds the list to the
 * topologies.
 *
 * @param node the name of the store or the repartitioning
 * @param follows the input whose partition count it must have; empty for the audit's second stage,
 *     which has a count of its own
 */
public record InternalTopic(
    String application, String node, Kind kind, Optional<Topic<?>> follows) {
  public enum Kind {
    REPARTITION,
    CHANGELOG,
    WINDOW_CHANGELOG
  }

  public static final List<InternalTopic> ALL =
      List.of(
          following(Topics.TOKENS, "audit", "seen-records", Kind.WINDOW_CHANGELOG),
          following(Topics.TOKENS, "audit", "pending-deltas", Kind.CHANGELOG),
          secondStage("deltas", Kind.REPARTITION),
          secondStage("deployments", Kind.CHANGELOG),
          secondStage("models", Kind.CHANGELOG),
          secondStage("replicas", Kind.CHANGELOG),
          secondStage("windows", Kind.CHANGELOG),
          following(Topics.CAPACITY, "lag", "fleets", Kind.CHANGELOG),
          following(Topics.CAPACITY, "lag", "fleet-facts", Kind.CHANGELOG),
          following(Topics.CAPACITY, "lag", "trials-by-study", Kind.REPARTITION),
          following(Topics.CAPACITY, "lag", "study-trials", Kind.CHANGELOG),
          following(Topics.DEAD_LETTERS, "lag", "dead-letter-tallies", Kind.CHANGELOG),
          following(Topics.ANSWERS, "drift", "sheets", Kind.CHANGELOG),
          following(Topics.ANSWERS, "drift", "watches", Kind.CHANGELOG));

  /** Without the prefix, such as {@code audit-windows-changelog}. */
  public String name() {
    return application + "-" + node + (kind == Kind.REPARTITION ? "-repartition" : "-changelog");
  }

  /** The topic's name in Kafka. */
  public String name(Topics installation) {
    return installation.prefix() + "-" + name();
  }

  private static InternalTopic following(
      Topic<?> input, String application, String node, Kind kind) {
    return new InternalTopic(application, node, kind, Optional.of(input));
  }

  private static InternalTopic secondStage(String node, Kind kind) {
    return new InternalTopic("audit", node, kind, Optional.empty());
  }
}
