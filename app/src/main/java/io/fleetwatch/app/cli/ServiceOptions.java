package io.fleetwatch.app.cli;

import io.fleetwatch.app.runs.RunsClient;
import java.net.URI;
import java.time.Duration;
import picocli.CommandLine.Option;

/** Says which running service a command talks to. */
final class ServiceOptions {
  @Option(
      names = "--url",
      paramLabel = "URL",
      defaultValue = "${env:FLEETWATCH_URL:-http://127.0.0.1:8080}",
      description =
          "The address of `serve`; its token, if any, goes in $FLEETWATCH_TOKEN. Default: $FLEETWATCH_URL, or http://127.0.0.1:8080.")
  private URI url = URI.create("");

  RunsClient client(Duration patience) {
    return new RunsClient(url, System.getenv("FLEETWATCH_TOKEN"), patience);
  }
}
