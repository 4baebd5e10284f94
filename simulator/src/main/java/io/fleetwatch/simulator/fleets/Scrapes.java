package io.fleetwatch.simulator.fleets;

/** The times at which Prometheus scrapes a target. */
record Scrapes(int interval, int phase) {
  static Scrapes draw(FleetPlan plan, String target) {
    int interval = plan.dice("scrape interval").oneOf(15, 15, 30);
    return new Scrapes(interval, plan.dice(target).between(0, interval - 1));
  }

  /** The scrape whose sample a query at this second finds. */
  int latestAt(int second) {
    return second - Math.floorMod(second - phase, interval);
  }
}
