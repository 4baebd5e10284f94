/** The source of fleets on SageMaker, ECS and EC2 Auto Scaling. */
@NullMarked
package io.fleetwatch.producers.fleets.aws;

import org.jspecify.annotations.NullMarked;
