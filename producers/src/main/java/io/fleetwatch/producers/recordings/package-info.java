/** Reads a study's files into fleet events, and writes fleet events back to such files. */
@NullMarked
package io.fleetwatch.producers.recordings;

import org.jspecify.annotations.NullMarked;
