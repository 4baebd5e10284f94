/** Serves the live page, whose files are the resources of this package. */
@NullMarked
package io.fleetwatch.app.web.page;

import org.jspecify.annotations.NullMarked;
