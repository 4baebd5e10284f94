/** Fuzz targets for the parsers. One whose parser is not public is in that parser's package. */
@NullMarked
package io.fleetwatch.fuzz;

import org.jspecify.annotations.NullMarked;
