/** What {@code fleetwatch report} finds in a fleet's past, as text, JSON and a page. */
@NullMarked
package io.fleetwatch.app.report;

import org.jspecify.annotations.NullMarked;
