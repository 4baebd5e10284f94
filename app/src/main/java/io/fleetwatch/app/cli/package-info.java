/** The commands: their options, their output and their exit codes. */
@NullMarked
package io.fleetwatch.app.cli;

import org.jspecify.annotations.NullMarked;
