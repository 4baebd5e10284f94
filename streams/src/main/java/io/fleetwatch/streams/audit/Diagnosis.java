package io.fleetwatch.streams.audit;

import static io.fleetwatch.streams.audit.AlertText.count;

import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.state.LeakEvidence;
import io.fleetwatch.schemas.state.LeakIncident;
import io.fleetwatch.schemas.state.Suspect;
import io.fleetwatch.streams.alerts.Concern;
import io.fleetwatch.streams.audit.TemperatureEstimator.Estimate;
import io.fleetwatch.streams.tokens.Judgement;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Tells the person on call what an incident's evidence says, and no more than it says. */
record Diagnosis(LeakRule rule, String deployment, @Nullable String model, LeakIncident incident) {
  private static final int REPLICAS_IN_SUMMARY = 3;

  static Severity severity(LeakIncident incident) {
    return incident.getCritical() ? Severity.CRITICAL : Severity.WARNING;
  }

  Concern concern() {
    LeakEvidence found = incident.getEvidence();
    Map<String, String> evidence = measurements();
    StringBuilder description = new StringBuilder(finding());
    if (rule.symptom() == Symptom.GREEDY) {
      Estimate estimate = LeakEvidenceCollector.estimator(found).estimate();
      evidence.put("pattern", estimate.describe());
      if (estimate instanceof TemperatureEstimator.Temperature temperature) {
        evidence.put(
            "estimated_temperature", String.format(Locale.ROOT, "%.2f", temperature.value()));
      }
      if (!(estimate instanceof TemperatureEstimator.Unknown)) {
        description.append(" The pattern: ").append(estimate.describe()).append('.');
      }
    } else if (rule.symptom() == Symptom.SAMPLING) {
      evidence.put("kinds", AlertText.breakdown(found.getKinds()));
      description.append(" Rules broken: ").append(evidence.get("kinds")).append('.');
    }
    if (!found.getNeighbours().isEmpty()) {
      evidence.put(
          "neighbours", String.join("; ", found.getNeighbours().stream().sorted().toList()));
      description
          .append(isReplicaKnown() ? " In flight beside them: " : " In flight in the deployment: ")
          .append(evidence.get("neighbours"))
          .append('.');
    }
    String hint = hiddenDefault();
    if (hint != null) {
      evidence.put("hidden_default", hint);
      description.append(' ').append(hint);
    }
    if (!found.getDeclared() && !incident.getCritical()) {
      description.append(" This stays a warning until the deployment declares its defaults.");
    }
    return new Concern(
        severity(incident), summary(), description.toString(), evidence, action(hint != null));
  }

  private String finding() {
    Set<String> kinds = incident.getEvidence().getKinds().keySet();
    if (kinds.equals(Set.of(Judgement.HOT_REPLICA))) {
      return "No one token is ruled out, but together the sampled tokens are over a trillion times"
          + " likelier at a higher temperature than their requests asked for.";
    }
    return String.format(
        Locale.ROOT,
        switch (rule.symptom()) {
          case GREEDY ->
              "%,d of %s verified (%s) %s not the best token, though the request was greedy.";
          case SAMPLING -> "%,d of %s checked (%s) %s ruled out by the request's own settings.";
          case DEGENERATE -> "%,d of %s (%s) %s chosen from logprobs that are NaN or all the same.";
        },
        violations(),
        count(incident.getJudged(), "token"),
        rate(),
        violations() == 1 ? "was" : "were");
  }

  private String rate() {
    return AlertText.percent((double) violations() / incident.getJudged());
  }

  private Map<String, String> measurements() {
    LeakEvidence found = incident.getEvidence();
    Map<String, Long> replicas = new HashMap<>();
    incident.getSuspects().forEach((name, s) -> replicas.put(named(name), s.getViolations()));
    Map<String, String> evidence = new TreeMap<>();
    evidence.put(
        "replicas",
        AlertText.breakdown(replicas) + (incident.getMoreSuspects() ? ", and more" : ""));
    evidence.put("model", Objects.requireNonNullElse(model, "unknown"));
    List<String> fingerprints = found.getFingerprints();
    evidence.put(
        "fingerprint", fingerprints.isEmpty() ? "unknown" : String.join(", ", fingerprints));
    evidence.put("violations", Long.toString(violations()));
    evidence.put("tokens", Long.toString(incident.getJudged()));
    evidence.put("violation_rate", rate());
    evidence.put("latest_exchange", found.getExample());
    evidence.put("latest_violation", Instant.ofEpochMilli(found.getLatest()).toString());
    evidence.put("defaults_declared", Boolean.toString(found.getDeclared()));
    evidence.put(
        "resolves_after",
        count(rule.tokensToResolve(incident), "clean token")
            + switch (rule.symptom()) {
              case GREEDY -> " under concurrent load";
              case SAMPLING ->
                  " under concurrent load, checked for "
                      + String.join(" or ", new TreeSet<>(found.getKinds().keySet()));
              case DEGENERATE -> "";
            });
    return evidence;
  }

  /** On the listed replicas, which are also the ones whose tokens are counted. */
  private long violations() {
    return incident.getSuspects().values().stream().mapToLong(Suspect::getViolations).sum();
  }

  private String summary() {
    List<String> names =
        incident.getSuspects().keySet().stream().map(Diagnosis::named).sorted().toList();
    String where;
    if (!isReplicaKnown()) {
      where = "";
    } else if (names.size() <= REPLICAS_IN_SUMMARY) {
      where = (names.size() == 1 ? ", on replica " : ", on replicas ") + String.join(", ", names);
    } else {
      where = (incident.getMoreSuspects() ? ", on over " : ", on ") + names.size() + " replicas";
    }
    String subject = AlertText.subject(deployment, model);
    return switch (rule.symptom()) {
          case GREEDY -> "Greedy requests to " + subject + " get tokens that are not the best";
          case SAMPLING -> "Requests to " + subject + " lose their sampling settings";
          case DEGENERATE -> subject + " generates from NaN or uniform logits";
        }
        + where;
  }

  /** A wrong hint would have someone declare a default that silences a real leak. */
  private @Nullable String hiddenDefault() {
    LeakEvidence found = incident.getEvidence();
    if (found.getProbed() > 0) {
      return "A quiet probe saw violations too, so the cause may be a hidden server default.";
    }
    if (found.getAlone() == found.getRecords()) {
      return "No other request was in flight, so the cause may be a hidden server default.";
    }
    return null;
  }

  private String action(boolean hinted) {
    if (rule.symptom() == Symptom.DEGENERATE) {
      return "Take the replica out of service and restart it. If the fault returns, check its"
          + " accelerator for errors, and the model's precision and quantisation.";
    }
    if (hinted) {
      return "Run `fleetwatch probe` against an idle replica. If it names a server default,"
          + " remove it from the server or declare it under the deployment's `defaults`.";
    }
    return "Run `fleetwatch probe` against an affected replica to confirm the leak. Until the"
        + " server is fixed or rolled back, keep requests with different sampling settings on"
        + " separate replicas.";
  }

  private boolean isReplicaKnown() {
    return incident.getSuspects().size() > 1 || !incident.getSuspects().containsKey("");
  }

  private static String named(String replica) {
    return replica.isEmpty() ? "unknown" : replica;
  }
}
