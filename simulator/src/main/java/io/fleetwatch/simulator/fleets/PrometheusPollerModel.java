package io.fleetwatch.simulator.fleets;

import static io.fleetwatch.simulator.fleets.PrometheusSignalsModel.SCRAPE_TIMEOUT;
import static io.fleetwatch.simulator.fleets.PrometheusSignalsModel.STEP;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;

/** The Prometheus source: counts as old as their scrape, and no word from the HPA itself. */
final class PrometheusPollerModel implements PollerModel {

  private final FleetId id;
  private final DayLog log;
  private final Scrapes scrapes;
  private final PrometheusSignalsModel signals;
  private final FleetPolicy policy;
  private final int phase;
  private int nextStep;

  PrometheusPollerModel(FleetPlan plan, FaultSpell spell, DayLog log, HpaModel.Spec hpa, int from) {
    this.id = plan.id();
    this.log = log;
    scrapes = Scrapes.draw(plan, "counts");
    signals = new PrometheusSignalsModel(plan, spell, log, from);
    phase = plan.dice("poller").between(0, STEP - 1);
    nextStep = from + Math.floorMod(-from, STEP);
    // Prometheus does not show an HPA's behavior, so its owner states that.
    policy =
        plan.policy()
            .setLoadCountsDesired(true)
            .setStabilizationSeconds(hpa.upWindow() == 0 ? null : hpa.upWindow())
            .setCooldownSeconds(hpa.ratePeriod() > 15 ? hpa.ratePeriod() : null)
            .build();
  }

  @Override
  public void poll(int second, Consumer<SpecificRecord> send) {
    if (second % STEP == phase && nextStep <= second - SCRAPE_TIMEOUT) {
      List<CapacityPoll> polls = new ArrayList<>();
      for (; nextStep <= second - SCRAPE_TIMEOUT; nextStep += STEP) {
        int scrape = scrapes.latestAt(nextStep);
        DayLog.Moment counts = log.at(scrape);
        CapacityPoll poll =
            new CapacityPoll(FleetDay.time(nextStep), counts.desired(), counts.inService());
        poll.setUpdated(counts.updated());
        poll.setAgeSeconds((double) (nextStep - scrape));
        polls.add(poll);
      }
      Instant mark = FleetDay.time(nextStep - STEP).plusMillis(1);
      send.accept(new CapacityReport(id, polls, policy, STEP, false, true, mark));
    }
    signals.poll(second, send);
  }
}
