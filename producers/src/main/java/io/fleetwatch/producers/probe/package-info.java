/**
 * The probe: drives a server with the traffic that makes a sampler leak, and turns the replies into
 * token records. The caller supplies the judging.
 */
@NullMarked
package io.fleetwatch.producers.probe;

import org.jspecify.annotations.NullMarked;
