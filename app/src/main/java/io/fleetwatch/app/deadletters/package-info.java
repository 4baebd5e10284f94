/** Sends dead letters back to the topics that they came from. */
@NullMarked
package io.fleetwatch.app.deadletters;

import org.jspecify.annotations.NullMarked;
