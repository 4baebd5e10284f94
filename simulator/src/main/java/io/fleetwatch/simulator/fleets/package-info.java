/** Fleets whose load and scaling follow a script, or are drawn from a seed for the scorecard. */
@NullMarked
package io.fleetwatch.simulator.fleets;

import org.jspecify.annotations.NullMarked;
