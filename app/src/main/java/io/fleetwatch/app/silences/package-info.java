/** Silences: which alerts they cover, and the routes that add and end them. */
@NullMarked
package io.fleetwatch.app.silences;

import org.jspecify.annotations.NullMarked;
