/** Failures of a call to another system, in terms that are the same for every such system. */
@NullMarked
package io.fleetwatch.producers.failures;

import org.jspecify.annotations.NullMarked;
