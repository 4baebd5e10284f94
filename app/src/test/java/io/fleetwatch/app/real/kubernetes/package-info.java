/**
 * A real Kubernetes control plane on loopback, and the suite that {@code .ci/real kubernetes} runs
 * on it. Only the kubelet and the metrics adapter are stand-ins.
 */
@NullMarked
package io.fleetwatch.app.real.kubernetes;

import org.jspecify.annotations.NullMarked;
