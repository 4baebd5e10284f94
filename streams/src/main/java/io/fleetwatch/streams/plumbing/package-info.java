/** What both topologies share: reading input, writing output, and encoding state. */
@NullMarked
package io.fleetwatch.streams.plumbing;

import org.jspecify.annotations.NullMarked;
