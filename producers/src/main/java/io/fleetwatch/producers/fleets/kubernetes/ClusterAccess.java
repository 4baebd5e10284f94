package io.fleetwatch.producers.fleets.kubernetes;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a cluster.
 *
 * @param kubeconfig null for kubectl's usual files, or else the pod's service account
 * @param context null for the current one
 */
public record ClusterAccess(@Nullable Path kubeconfig, @Nullable String context) {}
