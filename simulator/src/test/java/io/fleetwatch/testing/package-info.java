/** Ports, scratch files and child processes for every module's tests, shared as a test jar. */
@NullMarked
package io.fleetwatch.testing;

import org.jspecify.annotations.NullMarked;
