/** Measures Fleetwatch beside its alternatives, each in a process of its own on a real broker. */
@NullMarked
package io.fleetwatch.bench;

import org.jspecify.annotations.NullMarked;
