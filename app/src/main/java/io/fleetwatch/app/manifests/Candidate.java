package io.fleetwatch.app.manifests;

import io.fleetwatch.streams.policies.ScalingModel;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A policy to replay.
 *
 * @param metric what it scales on, if its file names that
 * @param assumptions what its file left open and how that was filled, as sentences
 */
public record Candidate(
    String name, ScalingModel model, @Nullable String metric, List<String> assumptions) {

  /** AWS names a metric one way in a policy, and a shorter way in CloudWatch. */
  public static boolean isSameMetric(String one, String other) {
    return plain(one).contains(plain(other)) || plain(other).contains(plain(one));
  }

  private static String plain(String metric) {
    return metric.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
  }
}
