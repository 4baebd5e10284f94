/** The source of fleets whose counts and signals are PromQL queries. */
@NullMarked
package io.fleetwatch.producers.fleets.prometheus;

import org.jspecify.annotations.NullMarked;
