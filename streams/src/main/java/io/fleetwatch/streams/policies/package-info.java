/**
 * Models of autoscalers, which play a policy over a fleet's demand. Inside the control loops, time
 * is in epoch milliseconds.
 */
@NullMarked
package io.fleetwatch.streams.policies;

import org.jspecify.annotations.NullMarked;
