/** Studies: which trials are feasible, how configurations rank, and the reasons to doubt it. */
@NullMarked
package io.fleetwatch.streams.study;

import org.jspecify.annotations.NullMarked;
