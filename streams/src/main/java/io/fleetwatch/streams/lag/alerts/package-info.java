/** Pure rules: which of a fleet's alerts fire, and what they say. */
@NullMarked
package io.fleetwatch.streams.lag.alerts;

import org.jspecify.annotations.NullMarked;
