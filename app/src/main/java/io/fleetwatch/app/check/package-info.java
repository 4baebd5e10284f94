/** Audits recorded exchanges without a broker, and reports what was found. */
@NullMarked
package io.fleetwatch.app.check;

import org.jspecify.annotations.NullMarked;
