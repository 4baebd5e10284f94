/** Records and outside text, made fit for JSON, a terminal and an HTML file. */
@NullMarked
package io.fleetwatch.app.text;

import org.jspecify.annotations.NullMarked;
