/** What is kept of each fleet, and when its results are derived again. */
@NullMarked
package io.fleetwatch.streams.lag.state;

import org.jspecify.annotations.NullMarked;
