/** The configuration file, read into one typed record per concern. */
@NullMarked
package io.fleetwatch.app.config;

import org.jspecify.annotations.NullMarked;
