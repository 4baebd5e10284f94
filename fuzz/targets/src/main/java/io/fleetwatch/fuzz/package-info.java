/** Fuzz targets for the exchange readers. */
@NullMarked
package io.fleetwatch.fuzz;

import org.jspecify.annotations.NullMarked;
