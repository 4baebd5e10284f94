/** Bounded copies of the committed topics, kept in memory, and the API routes that read them. */
@NullMarked
package io.fleetwatch.app.web.views;

import org.jspecify.annotations.NullMarked;
