/** The token topology: verdicts into violations, windows, totals, alerts and their diagnosis. */
@NullMarked
package io.fleetwatch.streams.audit;

import org.jspecify.annotations.NullMarked;
