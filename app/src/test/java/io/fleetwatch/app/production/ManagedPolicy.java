package io.fleetwatch.app.production;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/**
 * Refuses topics as managed services are reported to: those named {@code fleetwatch-cloud...} as
 * Confluent Cloud, and the rest as MSK Serverless.
 */
public final class ManagedPolicy implements CreateTopicPolicy {
  static final String CONFLUENT = "fleetwatch-cloud";

  @Override
  public void validate(RequestMetadata topic) {
    Map<String, String> settings = topic.configs();
    if (topic.topic().startsWith("__")) {
      // The broker's own topics, for offsets and transactions, pass through the policy too.
      return;
    }
    if (topic.topic().startsWith(CONFLUENT)) {
      if (Long.parseLong(settings.getOrDefault("segment.bytes", "104857600")) < 52_428_800) {
        throw new PolicyViolationException("segment.bytes must be at least 52428800");
      }
    } else if (List.of("segment.bytes", "segment.ms", "min.compaction.lag.ms").stream()
        .anyMatch(settings::containsKey)) {
      throw new PolicyViolationException("A setting is not editable");
    }
  }

  @Override
  public void configure(Map<String, ?> unused) {}

  @Override
  public void close() {}
}
