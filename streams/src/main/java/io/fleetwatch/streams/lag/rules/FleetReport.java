package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.RequestReport;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.state.Fact;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** A record from any of the five fleet topics, taken apart into facts. */
public record FleetReport(
    Topic<?> topic, FleetId fleet, List<Entry> entries, @Nullable Instant completeThrough) {

  public static final List<Topic<?>> TOPICS =
      List.of(Topics.CAPACITY, Topics.METRICS, Topics.ACTIVITIES, Topics.RUNS, Topics.REQUESTS);

  /** A fact and its place in the table. A run's mark is placed at the latest time that it names. */
  public record Entry(FactKind<?> kind, String id, Fact fact) {
    Entry(FactKind<?> kind, String id, Instant time, Instant observedAt, SpecificRecord body) {
      this(kind, id, new Fact(time, observedAt, body));
    }

    public Instant time() {
      return fact.getTime();
    }
  }

  public static FleetReport of(SpecificRecord record) {
    if (record instanceof CapacityReport report) {
      return capacity(report);
    } else if (record instanceof MetricReport report) {
      return metrics(report);
    } else if (record instanceof ActivityReport report) {
      return activities(report);
    } else if (record instanceof RunReport report) {
      return runs(report);
    } else if (record instanceof RequestReport report) {
      return requests(report);
    }
    throw new IllegalArgumentException(record.getSchema().getName() + " is not a fleet's report");
  }

  private static FleetReport capacity(CapacityReport report) {
    List<Entry> entries = new ArrayList<>();
    for (CapacityPoll poll : report.getPolls()) {
      entries.add(new Entry(FactKind.POLL, "", poll.getTime(), Instants.BEGINNING, poll));
    }
    Instant since =
        entries.stream().map(Entry::time).reduce(Instants::min).orElse(report.getCompleteThrough());
    if (report.getPolicy() != null && since != null) {
      entries.add(new Entry(FactKind.POLICY, "", since, Instants.BEGINNING, report.getPolicy()));
    }
    return new FleetReport(
        Topics.CAPACITY, report.getFleet(), entries, report.getCompleteThrough());
  }

  private static FleetReport metrics(MetricReport report) {
    List<Entry> entries = new ArrayList<>();
    for (MetricPoint point : report.getPoints()) {
      FactKind<?> kind =
          switch (point.getSignal()) {
            case LOAD -> FactKind.LOAD;
            case LATENCY -> FactKind.LATENCY;
            case DEMAND -> FactKind.DEMAND;
            case FURTHER_LOAD -> FactKind.FURTHER_LOAD;
            case OTHER -> null;
          };
      if (kind != null) {
        String id =
            kind.equals(FactKind.FURTHER_LOAD) ? requireNonNullElse(point.getRule(), "") : "";
        entries.add(new Entry(kind, id, point.getTime(), report.getObservedAt(), point));
      }
    }
    return new FleetReport(Topics.METRICS, report.getFleet(), entries, report.getCompleteThrough());
  }

  private static FleetReport activities(ActivityReport report) {
    List<Entry> entries = new ArrayList<>();
    Instant read = report.getObservedAt();
    for (Activity activity : report.getActivities()) {
      String id = activity.getActivityId();
      entries.add(new Entry(FactKind.ACTIVITY, id, activity.getTime(), read, activity));
    }
    for (AlarmTransition change : report.getAlarmTransitions()) {
      entries.add(new Entry(FactKind.ALARM, change.getAlarm(), change.getTime(), read, change));
    }
    return new FleetReport(
        Topics.ACTIVITIES, report.getFleet(), entries, report.getCompleteThrough());
  }

  private static FleetReport runs(RunReport report) {
    List<Entry> entries = new ArrayList<>();
    for (Run run : report.getRuns()) {
      Instant latest =
          Stream.of(run.getStart(), run.getSpike(), run.getEnd())
              .filter(Objects::nonNull)
              .reduce(Instants::max)
              .orElse(report.getObservedAt());
      entries.add(new Entry(FactKind.RUN, run.getRunId(), latest, report.getObservedAt(), run));
    }
    return new FleetReport(Topics.RUNS, report.getFleet(), entries, report.getCompleteThrough());
  }

  private static FleetReport requests(RequestReport report) {
    List<Entry> entries = new ArrayList<>();
    for (RequestTally tally : report.getTallies()) {
      entries.add(new Entry(FactKind.TALLY, "", tally.getTime(), Instants.BEGINNING, tally));
    }
    return new FleetReport(
        Topics.REQUESTS, report.getFleet(), entries, report.getCompleteThrough());
  }
}
