package io.fleetwatch.streams.lag;

import io.fleetwatch.schemas.Namespaces;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.rules.Instants;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.avro.specific.SpecificRecord;

/** Takes a fleet's history apart into the reports that a live source would have sent, and when. */
final class HistoryOrder {
  private record Arrival(Instant at, FleetReport.Entry entry) {
    /** A source sends the points that it reads together in one report. */
    boolean isReadWith(Arrival next) {
      return next.at.equals(at)
          && next.entry.fact().getBody() instanceof MetricPoint
          && next.entry.fact().getObservedAt().equals(entry.fact().getObservedAt());
    }
  }

  private HistoryOrder() {}

  static Collection<List<SpecificRecord>> byFleet(List<? extends SpecificRecord> reports) {
    Map<FleetId, List<SpecificRecord>> fleets = new LinkedHashMap<>();
    reports.forEach(
        report ->
            fleets
                .computeIfAbsent(FleetReport.of(report).fleet(), id -> new ArrayList<>())
                .add(report));
    return fleets.values();
  }

  /** Hands on one fleet's facts in order of arrival, under its live identity. */
  static void asLive(List<SpecificRecord> reports, BiConsumer<SpecificRecord, Instant> deliver) {
    FleetId live =
        FleetId.newBuilder(FleetReport.of(reports.get(0)).fleet())
            .setNamespace(Namespaces.LIVE)
            .build();
    List<Arrival> arrivals = new ArrayList<>();
    for (SpecificRecord report : reports) {
      FleetReport.of(report)
          .entries()
          .forEach(entry -> arrivals.add(new Arrival(arrivalOf(entry), entry)));
    }
    // Of one instant, activities come before the policy and the poll that show their effect.
    arrivals.sort(
        Comparator.comparing(Arrival::at)
            .thenComparing(arrival -> arrival.entry.kind().equals(FactKind.POLL))
            .thenComparing(arrival -> arrival.entry.kind().equals(FactKind.POLICY)));
    FleetPolicy policy = null;
    List<MetricPoint> points = new ArrayList<>();
    for (int i = 0; i < arrivals.size(); i++) {
      Arrival arrival = arrivals.get(i);
      Object body = arrival.entry.fact().getBody();
      if (body instanceof MetricPoint point) {
        points.add(point);
        if (i + 1 == arrivals.size() || !arrival.isReadWith(arrivals.get(i + 1))) {
          deliver.accept(
              new MetricReport(
                  live, arrival.entry.fact().getObservedAt(), List.copyOf(points), null),
              arrival.at);
          points.clear();
        }
      } else if (body instanceof FleetPolicy stated) {
        policy = stated;
      } else if (body instanceof CapacityPoll poll) {
        deliver.accept(
            new CapacityReport(live, List.of(poll), policy, null, false, false, null), arrival.at);
        policy = null;
      } else {
        reportOf(live, arrival.entry.fact())
            .ifPresent(report -> deliver.accept(report, arrival.at));
      }
    }
  }

  private static Instant arrivalOf(FleetReport.Entry entry) {
    Object body = entry.fact().getBody();
    if (body instanceof MetricPoint point) {
      return Instants.endOf(point);
    }
    return body instanceof Run run && run.getStart() != null ? run.getStart() : entry.time();
  }

  /** Tallies change no alert. */
  private static Optional<SpecificRecord> reportOf(FleetId fleet, Fact fact) {
    Object body = fact.getBody();
    Instant read = fact.getObservedAt();
    if (body instanceof Activity activity) {
      return Optional.of(new ActivityReport(fleet, read, List.of(activity), List.of(), null));
    } else if (body instanceof AlarmTransition transition) {
      return Optional.of(new ActivityReport(fleet, read, List.of(), List.of(transition), null));
    }
    return body instanceof Run run
        ? Optional.of(new RunReport(fleet, read, List.of(run), null))
        : Optional.empty();
  }
}
