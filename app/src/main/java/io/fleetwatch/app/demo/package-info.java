/** The demo, and the simulated fleet and LLM server that feed it. */
@NullMarked
package io.fleetwatch.app.demo;

import org.jspecify.annotations.NullMarked;
