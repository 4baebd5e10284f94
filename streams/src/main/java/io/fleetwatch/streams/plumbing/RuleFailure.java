package io.fleetwatch.streams.plumbing;

import io.fleetwatch.schemas.Outages;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A fault in one of our rules. The same input would bring it back after every restart, so it must
 * cost only the fleet, study or record that met it.
 *
 * @param detail the exception, and where it was thrown
 */
public record RuleFailure(String detail) {
  private static final Logger LOG = LoggerFactory.getLogger(RuleFailure.class);
  private static final int KEPT_CHARACTERS = 500;

  /** Runs a rule. Trouble with Kafka, a store or the registry is not the rule's, and is thrown. */
  public static Optional<RuleFailure> of(Runnable rule) {
    try {
      rule.run();
      return Optional.empty();
    } catch (KafkaException e) {
      throw e;
    } catch (RuntimeException | StackOverflowError e) {
      if (Outages.isOutage(e)) {
        throw e;
      }
      LOG.error("A rule failed, and its input is set aside", e);
      String place =
          Stream.of(e.getStackTrace())
              .filter(frame -> frame.getClassName().startsWith("io.fleetwatch."))
              .findFirst()
              .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
              .orElse("");
      String text = e.toString();
      return Optional.of(
          new RuleFailure(text.substring(0, Math.min(text.length(), KEPT_CHARACTERS)) + place));
    }
  }

  /** For a record that is set aside. */
  public Rejection rejection() {
    return new Rejection(Rejection.Reason.RULE_FAILED, detail);
  }
}
