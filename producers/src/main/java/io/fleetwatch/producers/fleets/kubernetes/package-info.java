/**
 * The source of fleets that a HorizontalPodAutoscaler scales, KEDA's included. Every fact comes
 * from a read that the API server has just answered. Watches only say when to read.
 */
@NullMarked
package io.fleetwatch.producers.fleets.kubernetes;

import org.jspecify.annotations.NullMarked;
