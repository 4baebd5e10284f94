/** Where every producer's events go. */
@NullMarked
package io.fleetwatch.producers;

import org.jspecify.annotations.NullMarked;
