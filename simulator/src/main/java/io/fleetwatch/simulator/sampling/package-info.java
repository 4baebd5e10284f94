/**
 * Samples tokens as each engine does, from the whole vocabulary, and writes the replies. It shares
 * no code with the rules that it is used to test.
 */
@NullMarked
package io.fleetwatch.simulator.sampling;

import org.jspecify.annotations.NullMarked;
