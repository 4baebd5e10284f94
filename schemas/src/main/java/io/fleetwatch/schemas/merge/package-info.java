/**
 * What stands when one fact is reported twice. Every reader of the fleet topics merges this way, so
 * all agree, whatever the order.
 */
@NullMarked
package io.fleetwatch.schemas.merge;

import org.jspecify.annotations.NullMarked;
