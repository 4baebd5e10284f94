package io.fleetwatch.app.doctor;

import io.fleetwatch.app.config.CaptureConfig;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.DeploymentConfig;
import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.capture.CaptureFiles;
import io.fleetwatch.producers.capture.CaptureFollower;
import io.fleetwatch.producers.exchanges.ExchangeFile;
import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.producers.fleets.FleetSource;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Checks what the {@code poll} role reads: each source of fleets, and Data Capture files. */
final class SourceChecks {
  private SourceChecks() {}

  static List<CheckResult> of(Config config) {
    List<CheckResult> all = new ArrayList<>();
    for (FleetSource source : config.fleets().sources()) {
      source.check(Instant.now()).forEach(result -> all.addAll(diagnoses(result)));
    }
    for (DeploymentConfig deployment : config.deployments()) {
      String subject = "Data Capture of " + deployment.name();
      deployment.capture().ifPresent(c -> all.add(capture(subject, c, config.fleets().aws())));
    }
    return all.stream().distinct().toList();
  }

  private static CheckResult capture(String subject, CaptureConfig capture, AwsAccess defaults) {
    try (AwsClients aws = new AwsClients(capture.aws().over(defaults))) {
      CaptureFiles files = new CaptureFiles(capture.location(), aws);
      Instant since = Instant.now().minus(CaptureFollower.FURTHEST_BACK);
      List<String> keys =
          files.variants().stream().flatMap(v -> files.since(v, since).stream()).toList();
      Optional<ExchangeFile> last =
          keys.isEmpty() ? Optional.empty() : files.open(keys.get(keys.size() - 1));
      if (last.isEmpty()) {
        return CheckResult.warn(
            subject,
            capture.location()
                + " has no recent file in VARIANT/yyyy/mm/dd/hh folders. Check the folder, and that"
                + " capture is on and the endpoint has traffic");
      }
      try (ExchangeFile file = last.get()) {
        return file.next() instanceof ExchangeFile.Bad bad
            ? CheckResult.warn(
                subject, "The latest file's first line is no exchange: " + bad.reason())
            : CheckResult.ok(subject, keys.size() + " recent files in " + capture.location());
      }
    } catch (IOException | RuntimeException e) {
      return CheckResult.fail(subject, Objects.toString(e.getMessage(), e.toString()));
    }
  }

  private static List<CheckResult> diagnoses(FleetCheck.Result result) {
    List<CheckResult> all = new ArrayList<>();
    if (result.failures().isEmpty() && !result.facts().isEmpty()) {
      all.add(CheckResult.ok(result.subject(), String.join("; ", result.facts())));
    }
    result.failures().forEach(failure -> all.add(CheckResult.fail(result.subject(), failure)));
    result.warnings().forEach(warning -> all.add(CheckResult.warn(result.subject(), warning)));
    return all;
  }
}
