/** What {@code /metrics} says about findings and about the pipeline's own health. */
@NullMarked
package io.fleetwatch.app.metrics;

import org.jspecify.annotations.NullMarked;
