/** The HTTP server, its guards, and the routes that take events in. */
@NullMarked
package io.fleetwatch.app.http;

import org.jspecify.annotations.NullMarked;
