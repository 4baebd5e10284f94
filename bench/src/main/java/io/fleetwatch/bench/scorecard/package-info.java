/** Scores the alert rules on seeded simulations: how often they are wrong, and how soon right. */
@NullMarked
package io.fleetwatch.bench.scorecard;

import org.jspecify.annotations.NullMarked;
