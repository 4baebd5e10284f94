/** The demo: stories played on the simulator, and told from the output topics. */
@NullMarked
package io.fleetwatch.app.demo;

import org.jspecify.annotations.NullMarked;
