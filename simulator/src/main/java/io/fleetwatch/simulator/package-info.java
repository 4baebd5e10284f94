/** Stand-ins for what Fleetwatch watches, and the clock that they share. */
@NullMarked
package io.fleetwatch.simulator;

import org.jspecify.annotations.NullMarked;
