/** Bounds the heap that input may take, so that too much of it is refused and ends nothing. */
@NullMarked
package io.fleetwatch.producers.memory;

import org.jspecify.annotations.NullMarked;
