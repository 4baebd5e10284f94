/**
 * Plays a fleet's recorded demand under other policies, checks the models against the fleet's own
 * decisions, and ranks the policies by a study's rules.
 */
@NullMarked
package io.fleetwatch.streams.replay;

import org.jspecify.annotations.NullMarked;
