/** Joins the probe's load to the judge: its verdict, its report, and the canary that repeats it. */
@NullMarked
package io.fleetwatch.app.probe;

import org.jspecify.annotations.NullMarked;
