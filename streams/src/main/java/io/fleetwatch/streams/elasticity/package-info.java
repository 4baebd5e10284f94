/** Pure rules: how closely a fleet's replicas followed the number that it needed. */
@NullMarked
package io.fleetwatch.streams.elasticity;

import org.jspecify.annotations.NullMarked;
