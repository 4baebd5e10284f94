package io.fleetwatch.streams.study;

import static java.util.Comparator.comparing;

import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.TrialMeasurement;
import java.util.Comparator;

/** A measurement, and the trial that it is under its study's limits. */
record JudgedTrial(TrialPlace place, TrialMeasurement measurement, Trial trial) {
  static final Comparator<JudgedTrial> BY_START = comparing(JudgedTrial::place);
}
