/** Schedules the polls of every source of fleets, and publishes what they read once. */
@NullMarked
package io.fleetwatch.producers.fleets;

import org.jspecify.annotations.NullMarked;
