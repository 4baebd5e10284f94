package io.fleetwatch.simulator.fleets;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * One seeded day of a fleet under a correct autoscaler, healthy or with one fault planted. It is
 * written from how the platforms behave, and knows nothing of the rules that judge it.
 */
public final class FleetDay {
  static final int SECONDS = 24 * 3600;

  /** A fault is an incident once it has left users stranded for this long in all. */
  private static final int INCIDENT_SECONDS = 20 * 60;

  /** How long before and after a fault the fleet is watched. */
  private static final int MARGIN = 3600;

  private static final Instant MIDNIGHT = Instant.parse("2026-01-05T00:00:00Z");

  /**
   * The time in which a fault left users short of capacity with nothing on its way.
   *
   * @param planted when the fault began
   * @param stranded when users were first short
   */
  public record Harm(Instant planted, Instant stranded, Instant repaired) {}

  private final FleetPlan plan;
  private final FaultSpell spell;
  private final DayDemand demand;
  private final ReplicaPool pool;
  private final DayLog log;
  private final ScalerModel scaler;

  private FleetDay(FleetPlan plan, @Nullable PlantedFault fault) {
    this.plan = plan;
    spell = FaultSpell.draw(plan, fault);
    demand = new DayDemand(plan, spell);
    pool = new ReplicaPool(plan, spell);
    log = new DayLog(plan, spell);
    scaler =
        plan.setup().isHpa()
            ? new HpaModel(plan, spell, log, pool)
            : new AwsScalerModel(plan, spell, log, pool);
  }

  public static FleetDay healthy(long seed) {
    return new FleetDay(FleetPlan.draw(seed), null);
  }

  /** The same day with a fault, if the seed's fleet can have it. */
  public static Optional<FleetDay> with(PlantedFault fault, long seed) {
    FleetPlan plan = FleetPlan.draw(seed);
    return fault.canStrike(plan) ? Optional.of(new FleetDay(plan, fault)) : Optional.empty();
  }

  static Instant time(int second) {
    return MIDNIGHT.plusSeconds(second);
  }

  public FleetSetup setup() {
    return plan.setup();
  }

  /**
   * Runs the day, which can be done once. A day with a fault is watched from an hour before it to
   * an hour after.
   *
   * @param deliver takes each report that the fleet's source sends, and the time at which it does
   * @param silence told of the time while the source can't be reached
   */
  public void play(BiConsumer<SpecificRecord, Instant> deliver, Consumer<Instant> silence) {
    int from = spell.fault() == null ? 0 : spell.from() - MARGIN;
    int until = spell.fault() == null ? SECONDS : spell.until() + MARGIN;
    Dice dice = plan.dice("source");
    Spells unreachable = new Spells(dice, dice.between(0, 2), 20, 180);
    for (int second = 0; second < from; second++) {
      live(second);
    }
    PollerModel poller = poller(from);
    for (int second = from; second < until; second++) {
      live(second);
      // The source reads once the autoscaler has acted, within the same second.
      Instant arrival = time(second + 1);
      if (!unreachable.hold(second)) {
        poller.poll(second, report -> deliver.accept(report, arrival));
      } else if (second % 10 == 0) {
        silence.accept(arrival);
      }
    }
  }

  /** After {@link #play}: the incident that the fault caused, if it caused one. */
  public Optional<Harm> harm() {
    PlantedFault fault = spell.fault();
    if (fault == null || (fault.silences() && !scaler.wasThwarted())) {
      return Optional.empty();
    }
    int[] stranded = IntStream.range(spell.from(), spell.until()).filter(this::strands).toArray();
    return stranded.length < INCIDENT_SECONDS
        ? Optional.empty()
        : Optional.of(new Harm(time(spell.from()), time(stranded[0]), time(spell.until())));
  }

  /** After {@link #play}: what was really so at a time, in a line. */
  public String truthAt(Instant time) {
    int second = (int) Duration.between(MIDNIGHT, time).toSeconds() - 1;
    DayLog.Moment moment = log.at(second);
    return String.format(
        Locale.ROOT,
        "demand %.2f and %.2f, desired %d, serving %d%s%s",
        moment.demand(false),
        moment.demand(true),
        moment.desired(),
        moment.serving(),
        moment.arrivals() ? ", more starting" : "",
        spell.holds(second) ? ", FAULT" : "");
  }

  @Override
  public String toString() {
    return plan + "\n" + scaler;
  }

  /**
   * Users are short when the policy's own threshold is passed, but once the fleet has all that it
   * is allowed, only when the SLO is breached.
   */
  private boolean strands(int second) {
    DayLog.Moment moment = log.at(second);
    double bearable = moment.serving() >= plan.max() ? plan.headroom() : plan.threshold();
    return moment.strain() > bearable && !moment.arrivals();
  }

  private void live(int second) {
    pool.advanceTo(second);
    log.add(demand.at(second, pool.desired()), pool);
    scaler.act(second);
  }

  private PollerModel poller(int from) {
    if (scaler instanceof HpaModel hpa) {
      return plan.setup() == FleetSetup.HPA_THROUGH_API
          ? new KubernetesPollerModel(plan, spell, log, hpa, pool, from)
          : new PrometheusPollerModel(plan, spell, log, hpa.spec(), from);
    }
    return new AwsPollerModel(plan, log, (AwsScalerModel) scaler, pool, from);
  }
}
