package io.fleetwatch.simulator.fleets;

import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;

/** A fleet's signals as they are read from Prometheus, in steps of 15 s. */
final class PrometheusSignalsModel implements PollerModel {
  static final int STEP = 15;

  /** A step is read once a scrape that began before it must have ended. */
  static final int SCRAPE_TIMEOUT = 10;

  private static final int LATENESS = 60;

  private final FleetId id;
  private final FleetPlan plan;
  private final FaultSpell spell;
  private final DayLog log;
  private final Scrapes scrapes;
  private final Scrapes countScrapes;
  private final boolean givesLoad;

  /** Whether a broken metric has lost its series, rather than only its way to the HPA. */
  private final boolean losesSeries;

  private int nextStep;

  PrometheusSignalsModel(FleetPlan plan, FaultSpell spell, DayLog log, int from) {
    this.id = plan.id();
    this.plan = plan;
    this.spell = spell;
    this.log = log;
    scrapes = Scrapes.draw(plan, "servers");
    countScrapes = Scrapes.draw(plan, "counts");
    givesLoad = plan.setup() == FleetSetup.HPA_THROUGH_PROMETHEUS;
    losesSeries = plan.dice("broken metric").chance(0.5);
    nextStep = from + Math.floorMod(-from, STEP);
  }

  boolean hasQueries() {
    return givesDemand() || plan.watchesLatency();
  }

  @Override
  public void poll(int second, Consumer<SpecificRecord> send) {
    if (second % STEP != 0 || !hasQueries()) {
      return;
    }
    List<MetricPoint> points = new ArrayList<>();
    for (; nextStep <= second - SCRAPE_TIMEOUT; nextStep += STEP) {
      read(nextStep, points);
    }
    Instant mark = FleetDay.time(second - LATENESS - SCRAPE_TIMEOUT - STEP);
    send.accept(new MetricReport(id, FleetDay.time(second), points, mark));
  }

  private boolean givesDemand() {
    return givesLoad || plan.scalesToZero();
  }

  private void read(int step, List<MetricPoint> points) {
    int scrape = scrapes.latestAt(step);
    boolean lost =
        log.losesSample(scrape) || (losesSeries && spell.is(PlantedFault.BROKEN_METRIC, step));
    if (givesDemand() && !lost) {
      double demand = log.at(scrape).demand(false);
      points.add(point(Signal.DEMAND, step, demand));
      DayLog.Moment counts = log.at(countScrapes.latestAt(step));
      int sharers = Math.max(counts.desired(), counts.existing());
      if (givesLoad && sharers > 0) {
        points.add(point(Signal.LOAD, step, demand / sharers));
      }
    }
    if (plan.watchesLatency()) {
      log.latency(scrape).ifPresent(value -> points.add(point(Signal.LATENCY, step, value)));
    }
  }

  private static MetricPoint point(Signal signal, int step, double value) {
    return PollerModel.point(signal, null, step - STEP, STEP, value);
  }
}
