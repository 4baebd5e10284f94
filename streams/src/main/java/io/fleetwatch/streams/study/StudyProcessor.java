package io.fleetwatch.streams.study;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.lag.Ranking;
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
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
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
  private StudyCache cache;

  @SuppressWarnings("NullAway.Init")
  public StudyProcessor(Duration retention) {
    this.retention = retention;
  }

  @Override
  public void init(ProcessorContext<String, Outlet.Item> context) {
    this.context = context;
    store = context.getStateStore(STORE);
    outlet = new Outlet(context);
    // A task that is revived after an abort has lost the writes that its old cache remembers.
    cache = new StudyCache();
    Duration sweep = Collections.min(List.of(retention.dividedBy(4).plusMillis(1), LONGEST_SWEEP));
    context.schedule(sweep, PunctuationType.WALL_CLOCK_TIME, this::expire);
  }

  @Override
  public void process(Record<String, TrialChange> record) {
    String key = record.key() + "|" + record.value().getKey();
    StudyEntry old = store.get(key);
    StudyEntry fresh = apply(key, old, record.value());
    if (old == null && fresh == null) {
      return;
    }
    StudyCache.Ranked known = cache.take(record.key());
    IncrementalStudy study =
        known == null ? new IncrementalStudy(StudyLimits.UNSET) : known.study();
    Map<String, StudyEntry> news =
        known == null ? entriesOf(record.key()) : fresh == null ? Map.of() : Map.of(key, fresh);
    // A study that is set aside is never in the cache, so all its entries are at hand.
    Alert setAside =
        Stream.concat(Stream.ofNullable(old), news.values().stream())
            .map(StudyEntry::getSetAside)
            .filter(Objects::nonNull)
            .findAny()
            .orElse(null);
    Map<String, Trial> judged = new LinkedHashMap<>();
    List<Ranking> ranked = new ArrayList<>();
    Optional<RuleFailure> failure =
        RuleFailure.of(
            () -> {
              study.remove(key);
              news.forEach((id, entry) -> study.put(id, entry.getMeasurement()));
              study.judge().forEach(each -> judged.put(each.place().id(), each.trial()));
              if (study.size() > 0) {
                ranked.add(RankingAbridger.abridged(study));
              }
            });
    if (failure.isPresent()) {
      setAside(record.key(), entriesOf(record.key()), setAside, failure.get());
      return;
    }
    judged.forEach(
        (id, trial) -> publish(id, news.containsKey(id) ? news.get(id) : store.get(id), trial));
    if (ranked.isEmpty()) {
      outlet.retract(Topics.RANKINGS, record.key());
    } else {
      Ranking ranking = ranked.get(0);
      if (known == null || !ranking.equals(known.published())) {
        outlet.put(Topics.RANKINGS, ranking);
      }
      cache.put(record.key(), new StudyCache.Ranked(study, ranking));
    }
    resolve(setAside);
  }

  /** Stores the change, and returns the trial's entry if it is still in the study. */
  private @Nullable StudyEntry apply(String key, @Nullable StudyEntry old, TrialChange change) {
    TrialMeasurement measurement = change.getMeasurement();
    if (measurement != null) {
      // An unjudged trial differs from every judged one, so a new trial is always published.
      Trial published = old == null ? measurement.getTrial() : old.getPublished();
      StudyEntry entry = new StudyEntry(measurement, published, now(), null);
      store.put(key, entry);
      return entry;
    }
    if (old != null) {
      store.delete(key);
      if (change.getRetracted()) {
        outlet.retract(Topics.TRIALS, Keys.of(old.getPublished()));
      }
    }
    return null;
  }

  private Map<String, StudyEntry> entriesOf(String study) {
    Map<String, StudyEntry> entries = new TreeMap<>();
    try (KeyValueIterator<String, StudyEntry> all =
        store.prefixScan(study + "|", new StringSerializer())) {
      all.forEachRemaining(entry -> entries.put(entry.key, entry.value));
    }
    return entries;
  }

  private void publish(String key, StudyEntry entry, Trial trial) {
    boolean isNews = !trial.equals(entry.getPublished());
    if (isNews) {
      outlet.put(Topics.TRIALS, trial);
    }
    if (isNews || entry.getSetAside() != null) {
      store.put(key, new StudyEntry(entry.getMeasurement(), trial, entry.getChangedAt(), null));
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

  /** A finished study keeps the ranking that all its trials gave it. */
  private void expire(long nowMillis) {
    Instant oldest = Instant.ofEpochMilli(nowMillis).minus(retention);
    try (KeyValueIterator<String, StudyEntry> all = store.all()) {
      all.forEachRemaining(
          entry -> {
            if (entry.value.getChangedAt().isBefore(oldest)) {
              store.delete(entry.key);
              cache.take(Study.keyOf(entry.value.getMeasurement()));
              resolve(entry.value.getSetAside());
            }
          });
    }
  }

  private Instant now() {
    return Instant.ofEpochMilli(context.currentSystemTimeMs());
  }
}
