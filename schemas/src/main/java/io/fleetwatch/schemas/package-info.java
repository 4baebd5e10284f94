/** The topic catalogue: each topic's record type, key, partitions and retention. */
@NullMarked
package io.fleetwatch.schemas;

import org.jspecify.annotations.NullMarked;
