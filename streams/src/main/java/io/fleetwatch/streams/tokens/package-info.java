/** The rules that give each token a verdict. They are pure: no Kafka, clock or I/O. */
@NullMarked
package io.fleetwatch.streams.tokens;

import org.jspecify.annotations.NullMarked;
