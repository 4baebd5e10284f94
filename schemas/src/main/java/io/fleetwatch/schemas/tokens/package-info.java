/** The token record, its packed columns, and the reasons why a token may be unverifiable. */
@NullMarked
package io.fleetwatch.schemas.tokens;

import org.jspecify.annotations.NullMarked;
