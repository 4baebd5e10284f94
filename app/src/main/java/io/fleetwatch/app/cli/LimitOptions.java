package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.schemas.fleets.Run;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The terms on which a study judges every configuration. Each is null unless it was given. */
final class LimitOptions {
  @Option(
      names = "--max-lag",
      paramLabel = "DURATION",
      description =
          "The limit on decision lag. Default: that of the latest run to state one, or 120s.")
  private @Nullable Duration maxLag;

  @Option(
      names = "--max-breach",
      paramLabel = "PERCENT",
      description =
          "A trial with more of its requests slow or failed, or with an unknown share, is infeasible.")
  private @Nullable String maxBreach;

  @Option(
      names = "--cost-weight",
      paramLabel = "W",
      description =
          "From 0 to 1: order by (1-W) * breach + W * cost, not by breach first. 0.33 is usual.")
  private @Nullable Double costWeight;

  @Option(
      names = "--external-scaler",
      description =
          "Credit calls to the platform's API to the policy, as Cluster Autoscaler needs.")
  private boolean externalScaler;

  /** Null leaves it to the fleet's policy. */
  @Nullable Boolean externalScaler() {
    return externalScaler ? true : null;
  }

  @Nullable Double maxLagSeconds() {
    if (maxLag != null && (maxLag.isZero() || maxLag.compareTo(Duration.ofDays(1)) > 0)) {
      throw new UserError("--max-lag must be more than 0s and at most 1d.");
    }
    return maxLag == null ? null : maxLag.toMillis() / 1000.0;
  }

  @Nullable Double maxBreachPercent() {
    if (maxBreach == null) {
      return null;
    }
    String number = maxBreach.replaceFirst("%$", "");
    if (!number.matches("\\d+\\.?\\d*|\\.\\d+") || Double.parseDouble(number) > 100) {
      throw new UserError(
          "--max-breach must be a percentage from 0 to 100, not " + maxBreach + ".");
    }
    return Double.valueOf(number);
  }

  @Nullable Double costWeight() {
    if (costWeight != null && !(costWeight >= 0 && costWeight <= 1)) {
      throw new UserError("--cost-weight must be from 0 to 1, not " + costWeight + ".");
    }
    return costWeight;
  }

  /** The recordings, with the given limits in place of their runs' own. */
  List<Recording> applyTo(List<Recording> recordings) {
    return recordings.stream()
        .map(r -> r.as(r.fleet().getNamespace(), r.runs().stream().map(this::applyTo).toList()))
        .toList();
  }

  private Run applyTo(Run run) {
    Run limited = Run.newBuilder(run).build();
    if (maxLag != null) {
      limited.setMaxLagSeconds(maxLagSeconds());
    }
    if (maxBreach != null) {
      limited.setMaxBreachPercent(maxBreachPercent());
    }
    if (costWeight != null) {
      limited.setCostWeight(costWeight());
    }
    if (externalScaler) {
      limited.setExternalScaler(true);
    }
    return limited;
  }
}
