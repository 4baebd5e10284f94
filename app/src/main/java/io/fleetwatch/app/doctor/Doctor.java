package io.fleetwatch.app.doctor;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.config.Config;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs every check. It creates no topic and registers no schema. */
public final class Doctor {
  private Doctor() {}

  /** Reports each result as it comes, since some take seconds, and returns the failures. */
  public static List<CheckResult> examine(Config config, Consumer<CheckResult> report) {
    List<Supplier<List<CheckResult>>> checks = new ArrayList<>();
    checks.add(() -> configuration(config));
    config
        .cluster()
        .external()
        .ifPresent(
            endpoints -> {
              Cluster cluster = new Cluster(config.cluster(), endpoints);
              checks.add(() -> new KafkaChecks(config, cluster).run());
              checks.add(() -> List.of(RegistryCheck.of(cluster)));
            });
    checks.add(() -> SourceChecks.of(config));
    checks.add(() -> UpstreamChecks.of(config));
    List<CheckResult> all = new ArrayList<>();
    checks.forEach(check -> check.get().forEach(report.andThen(all::add)));
    return all.stream().filter(diagnosis -> diagnosis.status() == CheckResult.Status.FAIL).toList();
  }

  private static List<CheckResult> configuration(Config config) {
    String subject = "configuration";
    if (!config.http().mayListenOn(config.http().listen())) {
      return List.of(
          CheckResult.fail(
              subject,
              "http.listen is not loopback. Set http.token, or http.allow_unauthenticated: true."));
    }
    return List.of(
        CheckResult.ok(
            subject,
            config.cluster().external().isPresent()
                ? "valid"
                : "valid; with no kafka block, serve runs its own broker and registry"));
  }
}
