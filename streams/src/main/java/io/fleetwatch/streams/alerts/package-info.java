/** The life cycle that all alerts share, and the alert on dead letters. */
@NullMarked
package io.fleetwatch.streams.alerts;

import org.jspecify.annotations.NullMarked;
