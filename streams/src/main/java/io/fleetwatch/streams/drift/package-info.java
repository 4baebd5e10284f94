/**
 * Tells whether two servers compute the same thing, from their answers to fixed prompts. It
 * compares a release with a saved one, and a deployment's replicas with each other.
 */
@NullMarked
package io.fleetwatch.streams.drift;

import org.jspecify.annotations.NullMarked;
