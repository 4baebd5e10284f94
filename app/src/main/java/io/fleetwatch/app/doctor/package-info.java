/** Checks that say what is wrong with an installation and how to fix it. */
@NullMarked
package io.fleetwatch.app.doctor;

import org.jspecify.annotations.NullMarked;
