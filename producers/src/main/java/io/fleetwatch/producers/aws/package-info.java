/** Builds every AWS client, so that credentials, retries and timeouts are decided in one place. */
@NullMarked
package io.fleetwatch.producers.aws;

import org.jspecify.annotations.NullMarked;
