package io.fleetwatch.app.cli;

import io.fleetwatch.app.doctor.CheckResult;
import io.fleetwatch.app.doctor.Doctor;
import io.fleetwatch.app.text.Terminal;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "doctor",
    description = {
      "Checks the configuration, Kafka, the registry, fleets and upstreams, and says what to fix.",
      "It names a wrong certificate, login or mechanism, a missing ACL or permission, and a refused topic setting."
    })
final class DoctorCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private InstallationOptions installation = new InstallationOptions();

  @Override
  public Integer call() {
    PrintWriter out = spec.commandLine().getOut();
    List<CheckResult> failures =
        Doctor.examine(
            installation.config(),
            d ->
                out.println(
                    Terminal.text("%-4s  %s: %s".formatted(d.status(), d.subject(), d.message()))));
    return failures.isEmpty() ? Exit.FINE : Exit.FINDING;
  }
}
