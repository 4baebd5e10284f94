/** Follows a SageMaker endpoint's Data Capture files in S3, and publishes their tokens. */
@NullMarked
package io.fleetwatch.producers.capture;

import org.jspecify.annotations.NullMarked;
