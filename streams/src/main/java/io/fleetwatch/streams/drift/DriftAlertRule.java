package io.fleetwatch.streams.drift;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.drift.DriftStanding;
import io.fleetwatch.schemas.drift.DriftWatch;
import io.fleetwatch.schemas.drift.ReplicaComparison;
import io.fleetwatch.schemas.drift.ReplicaDistance;
import io.fleetwatch.streams.alerts.AlertIdentity;
import io.fleetwatch.streams.alerts.Concern;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The {@code replica_drift} alert. Every rolling deploy starts and ends with one replica unlike the
 * rest, so that pages only if it lasts, and no other build or model name explains it.
 */
final class DriftAlertRule {
  static final Duration PAGE_AFTER = Duration.ofMinutes(30);

  private static final int NAMES_SHOWN = 5;

  private DriftAlertRule() {}

  static DriftWatch fresh(Instant now) {
    return new DriftWatch(now, List.of(), now, null);
  }

  /** Brings the watch up to date, and returns the alert's news, if there is any. */
  static Optional<Alert> review(DriftWatch watch, ReplicaComparison round) {
    Instant now = round.getTime();
    watch.setComparedAt(now);
    List<String> differing = names(with(round, DriftStanding.DIFFERS));
    if (differing.isEmpty() && leavesOpen(round, watch.getDiffering())) {
      return Optional.empty();
    }
    if (!differing.equals(watch.getDiffering())) {
      watch.setDiffering(differing);
      watch.setSince(now);
    }
    return next(
        watch,
        round.getDeployment(),
        differing.isEmpty() ? null : concern(round, watch.getSince()),
        now);
  }

  static Optional<Alert> next(
      DriftWatch watch, String deployment, @Nullable Concern concern, Instant now) {
    Optional<Alert> news =
        new AlertIdentity(AlertKind.REPLICA_DRIFT, Map.of("deployment", deployment))
            .next(watch.getAlert(), concern, now);
    news.ifPresent(alert -> watch.setAlert(alert.getState() == AlertState.FIRING ? alert : null));
    return news;
  }

  /** A suspect that did not answer is not cleared. One that fails may go by another name. */
  private static boolean leavesOpen(ReplicaComparison round, List<String> suspects) {
    return round.getReplicas().size() > 1
        && !with(round, DriftStanding.UNKNOWN).isEmpty()
        && !names(with(round, DriftStanding.AGREES)).containsAll(suspects);
  }

  private static Concern concern(ReplicaComparison round, Instant since) {
    List<ReplicaDistance> agreeing = with(round, DriftStanding.AGREES);
    List<ReplicaDistance> differing = with(round, DriftStanding.DIFFERS);
    List<ReplicaDistance> compared =
        round.getReplicas().stream().filter(one -> one.getGroup() != null).toList();
    ReplicaDistance first = differing.get(0);
    Map<String, String> evidence = new TreeMap<>();
    evidence.put("replicas", some(names(differing)));
    evidence.put("groups", split(compared, one -> "group " + one.getGroup()));
    evidence.put("distance", String.format(Locale.ROOT, "%.3f", first.getDistance()));
    evidence.put("own_noise", String.format(Locale.ROOT, "%.3f", first.getNoise()));
    evidence.put("least_effect", Double.toString(round.getLeastEffect()));
    evidence.put("likely_cause", Objects.requireNonNull(first.getCause()));
    StringBuilder description =
        new StringBuilder(
            "On the same greedy prompts, %s is %s from %s, beyond their own noise. %s counts as drift. Likely cause: %s."
                .formatted(
                    first.getReplica(),
                    evidence.get("distance"),
                    first.getComparedWith(),
                    round.getLeastEffect(),
                    Drift.Cause.valueOf(first.getCause().toUpperCase(Locale.ROOT)).phrase()));
    boolean mixedBuilds =
        mixed(compared, "fingerprints", ReplicaDistance::getFingerprint, evidence, description);
    boolean mixedModels =
        mixed(compared, "models", ReplicaDistance::getModel, evidence, description);
    String deployment = round.getDeployment();
    if (differing.size() == 1 && agreeing.size() > 1) {
      boolean lasting = !round.getTime().isBefore(since.plus(PAGE_AFTER));
      return new Concern(
          lasting && !mixedBuilds && !mixedModels ? Severity.CRITICAL : Severity.WARNING,
          "Replica %s of %s computes something else than the other %s"
              .formatted(first.getReplica(), deployment, agreeing.size()),
          description.toString(),
          evidence,
          "Unless a deploy is under way, take the replica out of service, and compare its weights, quantisation and chat template with the others'.");
    }
    long groups = compared.stream().map(ReplicaDistance::getGroup).distinct().count();
    return new Concern(
        Severity.WARNING,
        compared.size() == 2
            ? "Replicas %s and %s of %s compute different things"
                .formatted(compared.get(0).getReplica(), compared.get(1).getReplica(), deployment)
            : "The replicas of %s are in %s groups that compute different things"
                .formatted(deployment, groups),
        description.toString(),
        evidence,
        "A rolling deploy looks like this until it ends. If none is under way, find which replicas are right with `fleetwatch probe --each-address --against FILE`.");
  }

  private static boolean mixed(
      List<ReplicaDistance> replicas,
      String what,
      Function<ReplicaDistance, @Nullable String> value,
      Map<String, String> evidence,
      StringBuilder description) {
    Function<ReplicaDistance, String> known =
        one -> Objects.requireNonNullElse(value.apply(one), "unknown");
    boolean mixed = replicas.stream().map(known).distinct().count() > 1;
    if (mixed) {
      evidence.put(what, split(replicas, known));
      description.append(" The replicas also report different ").append(what).append('.');
    }
    return mixed;
  }

  private static String split(
      List<ReplicaDistance> replicas, Function<ReplicaDistance, String> by) {
    return replicas.stream().collect(groupingBy(by, TreeMap::new, toList())).entrySet().stream()
        .limit(NAMES_SHOWN)
        .map(part -> part.getKey() + ": " + some(names(part.getValue())))
        .collect(joining("; "));
  }

  private static String some(List<String> names) {
    int more = names.size() - NAMES_SHOWN;
    return names.stream().limit(NAMES_SHOWN).collect(joining(", "))
        + (more > 0 ? " and " + more + " more" : "");
  }

  private static List<ReplicaDistance> with(ReplicaComparison round, DriftStanding standing) {
    return round.getReplicas().stream().filter(one -> one.getStanding() == standing).toList();
  }

  private static List<String> names(List<ReplicaDistance> replicas) {
    return replicas.stream().map(ReplicaDistance::getReplica).toList();
  }
}
