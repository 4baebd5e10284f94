package io.fleetwatch.streams.study;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.StudyEntry;
import io.fleetwatch.schemas.state.TrialChange;
import io.fleetwatch.schemas.state.TrialMeasurement;
import io.fleetwatch.streams.alerts.AlertIdentity;
import io.fleetwatch.streams.alerts.Concern;
import io.fleetwatch.streams.alerts.SetAside;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.plumbing.RuleFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Gathers each study's trials from all fleets, holds them to one limit and ranks them. */
public final class StudyProcessor implements Processor<String, TrialChange, String, Outlet.Item> {
  public static final String STORE = "study-trials";

  private static final Duration LONGEST_SWEEP = Duration.ofMinutes(10);

  private final Duration retention;
  private ProcessorContext<String, Outlet.Item> context;
  private KeyValueStore<String, StudyEntry> store;
  private Outlet outlet;

  @SuppressWarnings("NullAway.Init")
  public StudyProcessor(Duration retention) {
    this.retention = retention;
  }

  @Override
  public void init(ProcessorContext<String, Outlet.Item> context) {
    this.context = context;
    store = context.getStateStore(STORE);
    outlet = new Outlet(context);
    Duration sweep = Collections.min(List.of(retention.dividedBy(4).plusMillis(1), LONGEST_SWEEP));
    context.schedule(sweep, PunctuationType.WALL_CLOCK_TIME, this::expire);
  }

  @Override
  public void process(Record<String, TrialChange> record) {
    String prefix = record.key() + "|";
    Map<String, StudyEntry> entries = new TreeMap<>();
    try (KeyValueIterator<String, StudyEntry> all =
        store.prefixScan(prefix, new StringSerializer())) {
      all.forEachRemaining(entry -> entries.put(entry.key, entry.value));
    }
    List<StudyEntry> before = List.copyOf(entries.values());
    Alert setAside =
        before.stream()
            .map(StudyEntry::getSetAside)
            .filter(Objects::nonNull)
            .findAny()
            .orElse(null);
    apply(prefix + record.value().getKey(), record.value(), entries);
    if (entries.isEmpty()) {
      if (!before.isEmpty()) {
        outlet.retract(Topics.RANKINGS, record.key());
      }
      resolve(setAside);
      return;
    }

    Map<String, StudyEntry> changed = new HashMap<>();
    Optional<RuleFailure> failure =
        outlet.staged(
            stage -> {
              Study study = study(entries.values());
              changed.putAll(publishTrials(study, entries, stage));
              if (setAside != null
                  || before.isEmpty()
                  || !study.ranking().equals(study(before).ranking())) {
                stage.put(Topics.RANKINGS, RankingAbridger.abridged(study.ranking()));
              }
            });
    if (failure.isPresent()) {
      setAside(record.key(), entries, setAside, failure.get());
    } else {
      changed.forEach(store::put);
      resolve(setAside);
    }
  }

  private void apply(String key, TrialChange change, Map<String, StudyEntry> entries) {
    StudyEntry old = entries.remove(key);
    TrialMeasurement measurement = change.getMeasurement();
    if (measurement != null) {
      // An unjudged trial differs from every judged one, so a new trial is always published.
      Trial published = old == null ? measurement.getTrial() : old.getPublished();
      StudyEntry entry = new StudyEntry(measurement, published, now(), null);
      entries.put(key, entry);
      store.put(key, entry);
    } else if (old != null) {
      store.delete(key);
      if (change.getRetracted()) {
        outlet.retract(Topics.TRIALS, Keys.of(old.getPublished()));
      }
    }
  }

  /** Its ranking is withdrawn, since it would name a winner from only some of the trials. */
  private void setAside(
      String study, Map<String, StudyEntry> entries, @Nullable Alert firing, RuleFailure failure) {
    Trial trial = entries.values().iterator().next().getMeasurement().getTrial();
    Concern concern =
        SetAside.concern(
            "Study " + trial.getStudy(),
            "The study has no ranking. Its trials are kept, and ranked again when one of them changes.",
            failure.detail());
    Optional<Alert> news =
        new AlertIdentity(
                AlertKind.RULE_FAILED,
                Map.of("study", trial.getStudy(), "namespace", trial.getFleet().getNamespace()))
            .next(firing, concern, now());
    news.ifPresent(alert -> outlet.put(Topics.ALERTS, alert));
    outlet.retract(Topics.RANKINGS, study);
    Map.Entry<String, StudyEntry> holder =
        Collections.max(
            entries.entrySet(), Comparator.comparing(e -> e.getValue().getSetAside() != null));
    holder.getValue().setSetAside(news.orElse(firing));
    store.put(holder.getKey(), holder.getValue());
  }

  private void resolve(@Nullable Alert firing) {
    if (firing != null) {
      AlertIdentity.of(firing)
          .next(firing, null, now())
          .ifPresent(alert -> outlet.put(Topics.ALERTS, alert));
    }
  }

  /** A change of the study's limits changes every trial in it. Returns the entries to store. */
  private static Map<String, StudyEntry> publishTrials(
      Study study, Map<String, StudyEntry> entries, Outlet outlet) {
    Map<List<?>, Trial> judged = new HashMap<>();
    study.trials().forEach(trial -> judged.put(identity(trial), trial));
    Map<String, StudyEntry> changed = new HashMap<>();
    entries.forEach(
        (key, entry) -> {
          Trial trial = requireNonNull(judged.get(identity(entry.getMeasurement().getTrial())));
          boolean isNews = !trial.equals(entry.getPublished());
          if (isNews) {
            outlet.put(Topics.TRIALS, trial);
          }
          if (isNews || entry.getSetAside() != null) {
            changed.put(
                key, new StudyEntry(entry.getMeasurement(), trial, entry.getChangedAt(), null));
          }
        });
    return changed;
  }

  /** A finished study keeps the ranking that all its trials gave it. */
  private void expire(long nowMillis) {
    Instant oldest = Instant.ofEpochMilli(nowMillis).minus(retention);
    try (KeyValueIterator<String, StudyEntry> all = store.all()) {
      all.forEachRemaining(
          entry -> {
            if (entry.value.getChangedAt().isBefore(oldest)) {
              store.delete(entry.key);
              resolve(entry.value.getSetAside());
            }
          });
    }
  }

  private static List<?> identity(Trial trial) {
    return List.of(Keys.of(trial), trial.getStart());
  }

  private static Study study(Collection<StudyEntry> entries) {
    return Study.of(entries.stream().map(StudyEntry::getMeasurement).toList(), StudyLimits.UNSET);
  }

  private Instant now() {
    return Instant.ofEpochMilli(context.currentSystemTimeMs());
  }
}
