package io.fleetwatch.app.cli;

import static java.util.stream.Collectors.joining;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.notify.TestAlert;
import io.fleetwatch.app.receivers.ReceiverType;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.schemas.alerts.Severity;
import java.net.URI;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "alerts",
    description = "Tries out the alert receivers.",
    subcommands = AlertsCommand.Test.class)
final class AlertsCommand {
  @Command(
      name = "test",
      description =
          "Sends a test alert to every configured receiver and says what each answered. Needs no broker.")
  static final class Test implements Callable<Integer> {
    @Spec private CommandSpec spec = CommandSpec.create();
    @Mixin private InstallationOptions installation = new InstallationOptions();

    @Option(
        names = "--severity",
        paramLabel = "LEVEL",
        description = "info, warning (the default) or critical. A critical test may page someone.")
    private Severity severity = Severity.WARNING;

    @Override
    public Integer call() throws InterruptedException {
      Config config = installation.config();
      if (config.notifier().receivers().isEmpty()) {
        throw new UserError(
            "No receiver is configured. In the file that --config names, set one of: "
                + Stream.of(ReceiverType.values())
                    .map(type -> "alerts." + type.word())
                    .collect(joining(", "))
                + ".");
      }
      String listen =
          (config.http().tls().isPresent() ? "https://" : "http://") + config.http().listen();
      String page = config.http().publicUrl().map(URI::toString).orElse(listen);
      List<TestAlert.Result> results =
          TestAlert.run(config.notifier(), severity, page, Clock.systemUTC());
      for (TestAlert.Result result : results) {
        spec.commandLine()
            .getOut()
            .printf(
                "%-6s %s (%s): %s%n",
                result.accepted() ? "ok" : "FAILED",
                result.place(),
                result.receiver(),
                Terminal.text(result.answer()));
      }
      return results.stream().allMatch(TestAlert.Result::accepted) ? Exit.FINE : Exit.FAILED;
    }
  }
}
