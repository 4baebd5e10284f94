package io.fleetwatch.streams.lag.state;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.schemas.state.SourceState;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.rules.Instants;
import java.time.Instant;
import java.util.function.Function;

/** How far each of the five topics has got for one fleet. */
record TopicProgress(FleetState state) {
  private static final SourceState UNHEARD = unheard();

  SourceState of(Topic<?> topic) {
    return state.getSources().getOrDefault(topic.name(), UNHEARD);
  }

  /** When the broker last received a record of this fleet. */
  Instant heard() {
    return latest(SourceState::getHeard);
  }

  /** The fleet's latest fact, leaving aside what is only planned. */
  Instant newest() {
    return Instants.min(latest(SourceState::getNewest), heard());
  }

  /** The time before which the topic's source has said that it is complete. */
  Instant mark(Topic<?> topic) {
    return requireNonNullElse(of(topic).getComplete(), Instants.BEGINNING);
  }

  boolean sendsMarks() {
    return of(Topics.CAPACITY).getComplete() != null;
  }

  void note(FleetReport report, Instant received) {
    SourceState source =
        state.getSources().computeIfAbsent(report.topic().name(), name -> unheard());
    source.setHeard(Instants.max(source.getHeard(), received));
    report
        .entries()
        .forEach(entry -> source.setNewest(Instants.max(source.getNewest(), entry.time())));
    if (report.completeThrough() != null) {
      source.setComplete(
          Instants.max(
              mark(report.topic()), Instants.min(report.completeThrough(), Instants.FOREVER)));
    }
  }

  private Instant latest(Function<SourceState, Instant> time) {
    Instant latest = Instants.BEGINNING;
    for (Topic<?> topic : FleetReport.TOPICS) {
      latest = Instants.max(latest, time.apply(of(topic)));
    }
    return latest;
  }

  private static SourceState unheard() {
    return new SourceState(Instants.BEGINNING, null, Instants.BEGINNING);
  }
}
