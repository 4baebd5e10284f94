package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.state.CoverageWatch;
import io.fleetwatch.schemas.state.DeploymentLedger;
import io.fleetwatch.schemas.state.LeakIncident;
import io.fleetwatch.schemas.state.LeakWatch;
import io.fleetwatch.schemas.state.ModelWatch;
import io.fleetwatch.schemas.state.PeerWatch;
import io.fleetwatch.schemas.state.ReplicaDelta;
import io.fleetwatch.schemas.state.SourceWatch;
import io.fleetwatch.streams.alerts.AlertIdentity;
import io.fleetwatch.streams.alerts.Concern;
import io.fleetwatch.streams.tokens.PeerComparison.Outlier;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the token alert rules over their state, and publishes what is news. Times are epoch
 * milliseconds by the wall clock.
 */
final class TokenAlerts {
  /** A young alert's evidence grows fast, so updates start this often and then back off. */
  private static final Duration FIRST_UPDATE = Duration.ofSeconds(5);

  private final TokenAlertSettings settings;
  private final Consumer<Alert> publisher;
  private final List<LeakRule> leaks;
  private final OutlierRule outliers;
  private final CoverageRule coverage;
  private final QuietRule quiet;

  TokenAlerts(TokenAlertSettings settings, Consumer<Alert> publisher) {
    this.settings = settings;
    this.publisher = publisher;
    leaks = Stream.of(Symptom.values()).map(symptom -> new LeakRule(symptom, settings)).toList();
    outliers = new OutlierRule(settings);
    coverage = new CoverageRule(settings);
    quiet = new QuietRule(settings);
  }

  static ModelWatch fresh(String deployment, @Nullable String model, long now) {
    return new ModelWatch(
        deployment,
        model,
        LeakRule.fresh(),
        LeakRule.fresh(),
        CoverageRule.fresh(now),
        now,
        LeakRule.fresh());
  }

  void observe(ModelWatch watch, ReplicaDelta delta, long now) {
    watch.setTouched(now);
    leaks.forEach(rule -> rule.observe(rule.symptom().in(watch), delta, now));
    coverage.observe(watch.getCoverage(), delta.getCounts(), now);
  }

  void observe(DeploymentLedger deployment, ReplicaDelta delta, long now) {
    quiet.observe(deployment.getSource(), delta.getFeed(), now);
    outliers.observe(deployment, delta, now);
  }

  /** Publishes a model's news, and tells whether there was any, in which case it must be stored. */
  boolean review(ModelWatch watch, long now) {
    boolean news = false;
    for (LeakRule rule : leaks) {
      news |= review(watch, rule, rule.symptom().in(watch), now);
    }
    CoverageWatch covered = watch.getCoverage();
    coverage.age(covered, now);
    Alert before = covered.getAlert();
    covered.setAlert(
        advance(
            before,
            coverage.isLow(covered) ? Severity.WARNING : null,
            () -> identity(AlertKind.AUDIT_COVERAGE_LOW, watch),
            () -> coverage.concern(covered, watch.getDeployment(), watch.getModel()),
            now));
    return news || !Objects.equals(before, covered.getAlert());
  }

  /** Publishes a deployment's news, and tells whether there was any. */
  boolean review(DeploymentLedger deployment, long listeningSince, long now) {
    String name = deployment.getDeployment();
    PeerWatch peers = deployment.getPeers();
    boolean news = peers != null && review(name, peers, now);
    return review(name, deployment.getSource(), listeningSince, now) || news;
  }

  private boolean review(String deployment, PeerWatch watch, long now) {
    List<Outlier> found = outliers.review(watch, now);
    Alert before = watch.getAlert();
    watch.setAlert(
        advance(
            before,
            found.isEmpty() ? null : Severity.WARNING,
            () -> new AlertIdentity(AlertKind.REPLICA_OUTLIER, Map.of("deployment", deployment)),
            () -> OutlierRule.concern(found, deployment),
            now));
    return !Objects.equals(before, watch.getAlert());
  }

  private boolean review(String deployment, SourceWatch watch, long listeningSince, long now) {
    Alert before = watch.getAlert();
    watch.setAlert(
        advance(
            before,
            quiet.isQuiet(watch, listeningSince, now) ? Severity.WARNING : null,
            () -> new AlertIdentity(AlertKind.SOURCE_QUIET, Map.of("deployment", deployment)),
            () -> quiet.concern(watch, deployment),
            now));
    return !Objects.equals(before, watch.getAlert());
  }

  /** Closes the alerts of a model that is about to be forgotten. */
  void abandon(ModelWatch watch, long now) {
    leaks.forEach(rule -> abandon(rule.symptom().in(watch).getAlert(), now));
    abandon(watch.getCoverage().getAlert(), now);
  }

  /** Closes an alert that nothing could resolve any more, and says that it was never cleared. */
  void abandon(@Nullable Alert firing, long now) {
    if (firing != null) {
      String why = "Closed unverified: no tokens arrived for the audit's idle retention.";
      publisher.accept(AlertIdentity.ended(firing, why, Instant.ofEpochMilli(now)));
    }
  }

  private boolean review(ModelWatch model, LeakRule rule, LeakWatch watch, long now) {
    rule.review(watch, now);
    LeakIncident incident = watch.getIncident();
    Alert before = watch.getAlert();
    watch.setAlert(
        advance(
            before,
            incident == null ? null : Diagnosis.severity(incident),
            () -> identity(rule.symptom().alert, model),
            () ->
                new Diagnosis(
                        rule,
                        model.getDeployment(),
                        model.getModel(),
                        Objects.requireNonNull(incident))
                    .concern(),
            now));
    return !Objects.equals(before, watch.getAlert());
  }

  /**
   * The alert that fires after this step. Firing, a new severity and resolution go out at once; new
   * evidence waits its turn, and is not even put into words until then.
   *
   * @param severity null if nothing is wrong
   */
  private @Nullable Alert advance(
      @Nullable Alert firing,
      @Nullable Severity severity,
      Supplier<AlertIdentity> identity,
      Supplier<Concern> concern,
      long now) {
    if (firing == null
        ? severity == null
        : severity == firing.getSeverity() && !isDue(firing, now)) {
      return firing;
    }
    Alert next =
        identity
            .get()
            .next(firing, severity == null ? null : concern.get(), Instant.ofEpochMilli(now))
            .orElse(null);
    if (next == null) {
      return firing;
    }
    publisher.accept(next);
    return next.getState() == AlertState.FIRING ? next : null;
  }

  private boolean isDue(Alert firing, long now) {
    long updated = firing.getUpdatedAt().toEpochMilli();
    long age = updated - firing.getStartedAt().toEpochMilli();
    long wait = Math.min(settings.updateEvery().toMillis(), Math.max(FIRST_UPDATE.toMillis(), age));
    return now - updated >= wait;
  }

  private static AlertIdentity identity(AlertKind kind, ModelWatch watch) {
    String model = Objects.requireNonNullElse(watch.getModel(), "");
    return new AlertIdentity(kind, Map.of("deployment", watch.getDeployment(), "model", model));
  }
}
