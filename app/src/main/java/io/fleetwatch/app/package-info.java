/** The `fleetwatch` command's entry point. */
@NullMarked
package io.fleetwatch.app;

import org.jspecify.annotations.NullMarked;
