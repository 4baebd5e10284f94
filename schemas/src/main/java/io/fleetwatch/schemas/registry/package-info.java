/** A client and serde for Confluent Schema Registry's REST API and wire format. */
@NullMarked
package io.fleetwatch.schemas.registry;

import org.jspecify.annotations.NullMarked;
