/** A loopback server that answers the real AWS SDK from simulated fleets. */
@NullMarked
package io.fleetwatch.simulator.aws;

import org.jspecify.annotations.NullMarked;
