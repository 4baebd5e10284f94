/** Reads scaling policies as users deploy them, and refuses each field that the models lack. */
@NullMarked
package io.fleetwatch.app.manifests;

import org.jspecify.annotations.NullMarked;
