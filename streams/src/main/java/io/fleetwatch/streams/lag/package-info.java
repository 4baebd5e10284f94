/** Decision lag from end to end: as a topology, and with no broker. */
@NullMarked
package io.fleetwatch.streams.lag;

import org.jspecify.annotations.NullMarked;
