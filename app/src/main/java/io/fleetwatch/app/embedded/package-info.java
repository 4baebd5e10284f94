/** The broker and registry that run in process when no cluster is configured. */
@NullMarked
package io.fleetwatch.app.embedded;

import org.jspecify.annotations.NullMarked;
