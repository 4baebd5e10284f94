package io.fleetwatch.streams.study;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.StudyWarning;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.StudyEntry;
import io.fleetwatch.schemas.state.TrialChange;
import io.fleetwatch.schemas.state.TrialMeasurement;
import io.fleetwatch.streams.plumbing.Outlet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/** Gathers each study's trials from all fleets, holds them to one limit and ranks them. */
public final class StudyProcessor implements Processor<String, TrialChange, String, Outlet.Item> {
  public static final String STORE = "study-trials";

  /** Keeps a ranking well inside Kafka's limit on a record's size. */
  private static final int MOST_STANDINGS = 100;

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
    Map<String, StudyEntry> entries = new HashMap<>();
    try (KeyValueIterator<String, StudyEntry> all =
        store.prefixScan(prefix, new StringSerializer())) {
      all.forEachRemaining(entry -> entries.put(entry.key, entry.value));
    }
    Ranking before = entries.isEmpty() ? null : study(entries).ranking();

    TrialChange change = record.value();
    String key = prefix + change.getKey();
    StudyEntry old = entries.remove(key);
    TrialMeasurement measurement = change.getMeasurement();
    if (measurement != null) {
      // An unjudged trial differs from every judged one, so a new trial is always published.
      Trial published = old == null ? measurement.getTrial() : old.getPublished();
      Instant now = Instant.ofEpochMilli(context.currentSystemTimeMs());
      StudyEntry entry = new StudyEntry(measurement, published, now);
      entries.put(key, entry);
      store.put(key, entry);
    } else if (old != null) {
      store.delete(key);
      if (change.getRetracted()) {
        outlet.retract(Topics.TRIALS, Keys.of(old.getPublished()));
      }
    }

    if (!entries.isEmpty()) {
      Study study = study(entries);
      publishTrials(study, entries);
      if (!study.ranking().equals(before)) {
        outlet.put(Topics.RANKINGS, abridged(study.ranking()));
      }
    } else if (before != null) {
      outlet.retract(Topics.RANKINGS, record.key());
    }
  }

  /** A change of the study's limits changes every trial in it. */
  private void publishTrials(Study study, Map<String, StudyEntry> entries) {
    Map<List<?>, Trial> judged = new HashMap<>();
    study.trials().forEach(trial -> judged.put(identity(trial), trial));
    entries.forEach(
        (key, entry) -> {
          Trial trial = judged.get(identity(entry.getMeasurement().getTrial()));
          if (trial != null && !trial.equals(entry.getPublished())) {
            entry.setPublished(trial);
            store.put(key, entry);
            outlet.put(Topics.TRIALS, trial);
          }
        });
  }

  /** Publishes nothing: a finished study keeps the ranking that all its trials gave it. */
  private void expire(long nowMillis) {
    Instant oldest = Instant.ofEpochMilli(nowMillis).minus(retention);
    try (KeyValueIterator<String, StudyEntry> all = store.all()) {
      all.forEachRemaining(
          entry -> {
            if (entry.value.getChangedAt().isBefore(oldest)) {
              store.delete(entry.key);
            }
          });
    }
  }

  private static List<?> identity(Trial trial) {
    return List.of(Keys.of(trial), trial.getStart());
  }

  private static Study study(Map<String, StudyEntry> entries) {
    return Study.of(
        entries.values().stream().map(StudyEntry::getMeasurement).toList(), StudyLimits.UNSET);
  }

  private static Ranking abridged(Ranking ranking) {
    int configs = ranking.getConfigs().size();
    if (configs <= MOST_STANDINGS) {
      return ranking;
    }
    List<StudyWarning> warnings = new ArrayList<>(ranking.getWarnings());
    warnings.add(
        new StudyWarning(
            "truncated",
            "Only the best %s of %s configurations are listed. Run `study` on an export for all."
                .formatted(MOST_STANDINGS, configs)));
    return Ranking.newBuilder(ranking)
        .setConfigs(ranking.getConfigs().stream().limit(MOST_STANDINGS).toList())
        .setFamilies(ranking.getFamilies().stream().limit(MOST_STANDINGS).toList())
        .setWarnings(warnings)
        .build();
  }
}
