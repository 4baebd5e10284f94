/** Records and outside text, made fit for JSON and for a terminal. */
@NullMarked
package io.fleetwatch.app.text;

import org.jspecify.annotations.NullMarked;
