package io.fleetwatch.app.runs;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.runs.RunBook.Listed;
import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.recordings.BadInput;
import io.fleetwatch.producers.recordings.FleetNames;
import io.fleetwatch.producers.recordings.Placed;
import io.fleetwatch.producers.recordings.PointKey;
import io.fleetwatch.producers.recordings.Poll;
import io.fleetwatch.producers.recordings.Problem;
import io.fleetwatch.producers.recordings.Reports;
import io.fleetwatch.producers.recordings.Shipment;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.streams.lag.state.LagSettings;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Publishes posted rows under the fleet that the pollers mean by them. Each method returns once
 * Kafka has acknowledged the good rows, and throws if it has not.
 */
public final class RowPublisher implements AutoCloseable {
  /** How far a sender's clock may be from ours. */
  private static final Duration SKEW = Duration.ofMinutes(1);

  /** What became of the rows. */
  public record Receipt(int accepted, List<Problem> rejected) {}

  private final EventSink sink;
  private final Clock clock;
  private final List<FleetId> configured;
  private final LiveFleets live;
  private final DeadLetterGuard guard;

  public RowPublisher(
      Cluster cluster,
      EventSink sink,
      Clock clock,
      List<FleetId> configured,
      int maxRuns,
      LagSettings lag) {
    this.sink = sink;
    this.clock = clock;
    this.configured = configured;
    this.live = new LiveFleets(cluster, maxRuns);
    this.guard = new DeadLetterGuard(cluster, lag, clock);
  }

  public boolean knowsFleets() {
    return live.caughtUp();
  }

  public List<Listed> runs() {
    return live.currentRuns().all();
  }

  public boolean hasPolls(FleetId fleet) {
    return live.status(fleet).map(FleetStatus::getLastPoll).isPresent();
  }

  public synchronized Receipt marks(List<Placed<Run>> rows) {
    RunBook book = live.currentRuns();
    MarkRules rules = new MarkRules(book.all());
    List<FleetId> known = knownFleets();
    List<RunReport> reports = new ArrayList<>();
    Instant now = book.after(now());
    Receipt receipt =
        each(
            rows,
            row -> {
              Run mark = row.fact();
              Stream.of(mark.getStart(), mark.getSpike(), mark.getEnd())
                  .forEach(this::checkNotFuture);
              Optional<Listed> run = rules.find(row.fleet(), mark.getRunId());
              FleetId fleet = run.map(Listed::fleet).orElseGet(() -> resolve(row.fleet(), known));
              guard.check(Reports.runs(fleet, List.of(mark), now));
              rules.admit(fleet, run, mark);
              if (run.isEmpty() && mark.getPolicy() == null) {
                live.status(fleet)
                    .filter(s -> describes(s, mark.getStart()))
                    .ifPresent(s -> mark.setPolicy(s.getPolicy()));
              }
              reports.addAll(Reports.runs(fleet, List.of(mark), now.plusMillis(reports.size())));
            });
    // Lateness goes by the newest so far, so a later run that went first would shut out the rest.
    reports.sort(Comparator.comparing(RowPublisher::latestTime));
    new Shipment(sink).add(Topics.RUNS, reports).await();
    guard.sent(reports);
    reports.forEach(book::add);
    return receipt;
  }

  public Receipt polls(List<Placed<Poll>> rows) {
    return publish(rows, Poll::time, Poll::time, Topics.CAPACITY, Reports::capacity);
  }

  public Receipt tallies(List<Placed<RequestTally>> rows) {
    return publish(
        rows, RequestTally::getTime, RequestTally::getTime, Topics.REQUESTS, Reports::requests);
  }

  public Receipt points(List<Placed<MetricPoint>> rows) {
    return publish(
        rows,
        MetricPoint::getTime,
        PointKey::of,
        Topics.METRICS,
        (fleet, points) -> Reports.metrics(fleet, points, now()));
  }

  @Override
  public void close() {
    guard.close();
    live.close();
  }

  private <T, R extends SpecificRecord> Receipt publish(
      List<Placed<T>> rows,
      Function<T, Instant> time,
      Function<T, ?> identity,
      Topic<R> topic,
      BiFunction<FleetId, List<T>, List<R>> pack) {
    List<FleetId> known = knownFleets();
    Map<FleetId, FleetId> meanings = new HashMap<>();
    Map<List<?>, Placed<T>> firsts = new HashMap<>();
    Map<FleetId, List<T>> facts = new LinkedHashMap<>();
    Receipt receipt =
        each(
            rows,
            row -> {
              checkNotFuture(time.apply(row.fact()));
              FleetId fleet = meanings.computeIfAbsent(row.fleet(), named -> resolve(named, known));
              guard.check(pack.apply(fleet, List.of(row.fact())));
              Placed<T> earlier =
                  firsts.putIfAbsent(List.of(fleet, identity.apply(row.fact())), row);
              if (earlier != null && !earlier.fact().equals(row.fact())) {
                throw new BadInput(
                    "has the same time and fleet as line %d, but other values; merge them"
                        .formatted(earlier.place().line()));
              }
              facts.computeIfAbsent(fleet, absent -> new ArrayList<>()).add(row.fact());
            });
    List<R> reports = new ArrayList<>();
    facts.forEach(
        (fleet, list) ->
            reports.addAll(
                pack.apply(fleet, list.stream().sorted(Comparator.comparing(time)).toList())));
    new Shipment(sink).add(topic, reports).await();
    guard.sent(reports);
    return receipt;
  }

  private static <T> Receipt each(List<Placed<T>> rows, Consumer<Placed<T>> accept) {
    List<Problem> rejected = new ArrayList<>();
    for (Placed<T> row : rows) {
      try {
        accept.accept(row);
      } catch (BadInput e) {
        rejected.add(new Problem(Problem.Severity.ERROR, row.place(), e.reason()));
      }
    }
    return new Receipt(rows.size() - rejected.size(), rejected);
  }

  private static Instant latestTime(RunReport report) {
    return report.getRuns().stream()
        .flatMap(mark -> Stream.of(mark.getStart(), mark.getSpike(), mark.getEnd()))
        .filter(Objects::nonNull)
        .max(Comparator.naturalOrder())
        .orElse(report.getObservedAt());
  }

  private static FleetId resolve(FleetId named, List<FleetId> known) {
    if (named.getResource().isEmpty()) {
      throw new BadInput("no run has this id; to start one, give its resource and start");
    }
    return FleetNames.resolve(
        named, known.stream().filter(fleet -> FleetNames.mayMean(named, fleet)).toList());
  }

  private List<FleetId> knownFleets() {
    return Stream.concat(configured.stream(), live.ids()).toList();
  }

  /** Today's policy says nothing of a run that is declared after the fact. */
  private static boolean describes(FleetStatus status, @Nullable Instant start) {
    CapacityPoll poll = status.getLastPoll();
    return poll != null && start != null && !start.isBefore(poll.getTime().minus(SKEW));
  }

  private void checkNotFuture(@Nullable Instant time) {
    if (time != null && time.isAfter(now().plus(SKEW))) {
      throw new BadInput(
          "%s is in the future, as it is now %s; check the sender's clock and time zone"
              .formatted(time, now()));
    }
  }

  private Instant now() {
    return clock.instant().truncatedTo(ChronoUnit.MILLIS);
  }
}
