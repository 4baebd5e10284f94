/** What {@code fleetwatch replay} works out for a fleet, and prints as text, JSON or a page. */
@NullMarked
package io.fleetwatch.app.replay;

import org.jspecify.annotations.NullMarked;
