package io.fleetwatch.streams.audit;

import java.time.Duration;

/**
 * How the token topology counts, and how much it remembers.
 *
 * @param window the length of a token window, in whole seconds
 * @param windowRetention how long after its end, or its last token if later, a window can be added
 *     to
 * @param idleRetention how long an idle replica, model or deployment is remembered
 * @param repeatRetention how long a repeat of an exchange is recognised
 * @param maxDeployments deployments tracked by name, in each of the {@code partitions}
 * @param maxModels models tracked by name, per deployment
 * @param maxReplicas replicas tracked by name, per deployment, counted once for each model
 * @param partitions how many tasks share windows and alerts; fixed once the application has run
 */
public record AuditSettings(
    Duration window,
    Duration windowRetention,
    Duration idleRetention,
    Duration repeatRetention,
    int maxDeployments,
    int maxModels,
    int maxReplicas,
    int partitions,
    TokenAlertSettings alerts) {

  public static final AuditSettings DEFAULTS =
      new AuditSettings(
          Duration.ofMinutes(1),
          Duration.ofDays(2),
          Duration.ofDays(7),
          Duration.ofHours(24),
          200,
          100,
          5000,
          1,
          TokenAlertSettings.DEFAULTS);

  public AuditSettings withAlerts(TokenAlertSettings other) {
    return new AuditSettings(
        window,
        windowRetention,
        idleRetention,
        repeatRetention,
        maxDeployments,
        maxModels,
        maxReplicas,
        partitions,
        other);
  }

  /** The start of the window that holds a time, both in epoch milliseconds. */
  long windowStart(long time) {
    return time - Math.floorMod(time, window.toMillis());
  }
}
