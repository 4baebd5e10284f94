/**
 * The tap: a streaming reverse proxy that publishes the tokens passing through it. Serving comes
 * first. {@code Relay}, {@code Upload} and {@code Download} move the bytes, and everything that
 * reads them sits behind {@code Observation}, which can fail without their noticing.
 */
@NullMarked
package io.fleetwatch.producers.tap;

import org.jspecify.annotations.NullMarked;
