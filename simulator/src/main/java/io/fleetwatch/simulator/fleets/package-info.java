/** Fleets whose load and scaling follow a script. */
@NullMarked
package io.fleetwatch.simulator.fleets;

import org.jspecify.annotations.NullMarked;
