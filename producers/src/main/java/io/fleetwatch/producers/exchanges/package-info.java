/** Reads LLM requests and responses into token records. Every engine's quirks end here. */
@NullMarked
package io.fleetwatch.producers.exchanges;

import org.jspecify.annotations.NullMarked;
