/** What load tools' results and saved metric queries mean. Nothing here knows of runs or fleets. */
@NullMarked
package io.fleetwatch.producers.toolfiles;

import org.jspecify.annotations.NullMarked;
