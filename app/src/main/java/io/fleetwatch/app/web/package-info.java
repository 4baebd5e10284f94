/** The HTTP server, its guards, and the routes that take events in. */
@NullMarked
package io.fleetwatch.app.web;

import org.jspecify.annotations.NullMarked;
