package io.fleetwatch.app.cli;

import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.service.Service;
import java.io.PrintWriter;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "serve",
    description = "Runs the service, on an embedded broker unless `kafka` is configured.")
final class ServeCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private InstallationOptions installation = new InstallationOptions();

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Where the API and page listen. Default: http.listen, or 127.0.0.1:8080.")
  private @Nullable ListenAddress listen;

  @Option(
      names = "--roles",
      split = ",",
      arity = "1..*",
      paramLabel = "ROLE",
      description = "Any of poll, tap, streams, web and notify. Default: all.")
  private Set<Role> roles = EnumSet.allOf(Role.class);

  @Override
  public Integer call() {
    Config config = installation.config();
    ListenAddress address = listen == null ? config.http().listen() : listen;
    PrintWriter err = spec.commandLine().getErr();
    Service service = new Service(config, installation.data(), address, roles);
    Termination.drainOnSignal(
        service::stop,
        () -> {
          try (service) {
            service.start();
            if (service.awaitReady()) {
              err.println("Fleetwatch is ready at " + service.url());
            }
            service.awaitStop();
          }
        });
    return Exit.FINE;
  }
}
