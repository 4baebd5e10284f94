/** Decision lag: each fleet's timeline, the episodes and alerts in it, and their topology. */
@NullMarked
package io.fleetwatch.streams.lag;

import org.jspecify.annotations.NullMarked;
