/** Runs as they are marked live: what the service knows of them, and the client that marks them. */
@NullMarked
package io.fleetwatch.app.runs;

import org.jspecify.annotations.NullMarked;
