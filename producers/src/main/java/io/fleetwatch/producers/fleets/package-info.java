/** Polls fleets on AWS and in Prometheus, and publishes their counts, activities and metrics. */
@NullMarked
package io.fleetwatch.producers.fleets;

import org.jspecify.annotations.NullMarked;
