/** The Kafka cluster and registry in use: connecting, creating topics, following them. */
@NullMarked
package io.fleetwatch.app.cluster;

import org.jspecify.annotations.NullMarked;
