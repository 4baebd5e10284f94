package io.fleetwatch.streams.audit;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.state.LeakEvidence;
import io.fleetwatch.schemas.state.LeakWatch;
import io.fleetwatch.schemas.state.ModelWatch;
import io.fleetwatch.schemas.state.ReplicaDelta;
import org.jspecify.annotations.Nullable;

/** The groups of violations that have an alert each. */
enum Symptom {
  GREEDY(AlertKind.GREEDY_VIOLATIONS),
  SAMPLING(AlertKind.SAMPLING_VIOLATIONS),
  DEGENERATE(AlertKind.DEGENERATE_OUTPUT);

  final AlertKind alert;

  Symptom(AlertKind alert) {
    this.alert = alert;
  }

  static Symptom of(ViolationKind kind) {
    return switch (kind) {
      case GREEDY -> GREEDY;
      case DEGENERATE -> DEGENERATE;
      case TOP_K, TOP_P, MIN_P, COLLAPSED, HOT, ALLOWED_TOKEN_IDS, OTHER -> SAMPLING;
    };
  }

  @Nullable LeakEvidence in(ReplicaDelta delta) {
    return switch (this) {
      case GREEDY -> delta.getGreedy();
      case SAMPLING -> delta.getSampling();
      case DEGENERATE -> delta.getDegenerate();
    };
  }

  void set(ReplicaDelta delta, LeakEvidence evidence) {
    switch (this) {
      case GREEDY -> delta.setGreedy(evidence);
      case SAMPLING -> delta.setSampling(evidence);
      case DEGENERATE -> delta.setDegenerate(evidence);
    }
  }

  LeakWatch in(ModelWatch watch) {
    if (watch.getDegenerate() == null) {
      watch.setDegenerate(LeakRule.fresh());
    }
    return switch (this) {
      case GREEDY -> watch.getGreedy();
      case SAMPLING -> watch.getSampling();
      case DEGENERATE -> requireNonNull(watch.getDegenerate());
    };
  }
}
