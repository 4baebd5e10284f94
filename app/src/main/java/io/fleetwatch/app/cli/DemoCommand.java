package io.fleetwatch.app.cli;

import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.app.demo.Demo;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    description =
        "Runs everything on simulated fleets and servers, in a temporary folder, and prints what it finds.")
final class DemoCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();

  @Option(names = "--once", description = "Exit when the story is told.")
  private boolean once;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Where the page listens. Default: a free loopback port.")
  private ListenAddress listen = ListenAddress.ANY_LOOPBACK_PORT;

  @Override
  public Integer call() {
    Demo demo = new Demo(listen, spec.commandLine().getOut());
    Termination.drainOnSignal(demo::stop, () -> demo.run(once));
    return Exit.FINE;
  }
}
