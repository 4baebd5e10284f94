/** Fleets whose scaling follows a script, or the rules that AWS documents. */
@NullMarked
package io.fleetwatch.simulator.fleets;

import org.jspecify.annotations.NullMarked;
