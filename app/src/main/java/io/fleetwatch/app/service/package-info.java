/** The running service: one part per job, started and stopped together. */
@NullMarked
package io.fleetwatch.app.service;

import org.jspecify.annotations.NullMarked;
