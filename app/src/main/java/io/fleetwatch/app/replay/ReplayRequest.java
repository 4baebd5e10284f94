package io.fleetwatch.app.replay;

import io.fleetwatch.app.manifests.PolicyFile;
import io.fleetwatch.app.manifests.Sweep;
import io.fleetwatch.streams.study.StudyLimits;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked for. A null is left to the recording.
 *
 * @param threshold the most load that one replica should have
 */
public record ReplayRequest(
    List<PolicyFile> files,
    List<Sweep> sweeps,
    @Nullable Duration provisioning,
    @Nullable Double threshold,
    Duration sync,
    Duration metricDelay,
    boolean externalScaler,
    StudyLimits limits) {

  /** Each file under every combination of the sweeps' values. */
  List<PolicyFile> variants() {
    List<PolicyFile> variants = files;
    for (Sweep sweep : sweeps) {
      variants = variants.stream().flatMap(file -> sweep.over(file).stream()).toList();
    }
    return variants;
  }
}
