/** Pure rules: one fleet's timeline of facts, and the episodes and trials in it. */
@NullMarked
package io.fleetwatch.streams.lag.rules;

import org.jspecify.annotations.NullMarked;
