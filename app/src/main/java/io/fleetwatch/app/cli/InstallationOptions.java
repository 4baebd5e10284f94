package io.fleetwatch.app.cli;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.embedded.DataFolder;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Says which installation a command works on: a configured cluster, or an embedded one. */
final class InstallationOptions {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      defaultValue = "${env:FLEETWATCH_CONFIG}",
      description = "The YAML configuration. Default: $FLEETWATCH_CONFIG, or none.")
  private @Nullable Path file;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      defaultValue = "${env:FLEETWATCH_DATA:-fleetwatch-data}",
      description =
          "Holds Streams state, and the embedded broker and registry. With no `kafka` configured, a"
              + " command uses the broker of the `serve` on this folder. Default: $FLEETWATCH_DATA, or"
              + " ./fleetwatch-data.")
  private Path data = Path.of("");

  Config config() {
    return file == null ? ConfigFile.parse("") : ConfigFile.read(file);
  }

  Path data() {
    return data;
  }

  /**
   * The configured cluster, or the embedded one of the {@code serve} that holds the data folder.
   */
  Cluster cluster(Config config) {
    return new Cluster(
        config.cluster(), config.cluster().external().orElseGet(() -> DataFolder.endpoints(data)));
  }
}
