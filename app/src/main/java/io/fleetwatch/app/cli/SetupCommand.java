package io.fleetwatch.app.cli;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.Provisioning;
import io.fleetwatch.schemas.Topics;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "setup",
    description = "Creates the topics and registers the schemas ahead of time.")
final class SetupCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private InstallationOptions installation = new InstallationOptions();

  @Override
  public Integer call() {
    Cluster cluster = installation.cluster(installation.config());
    Provisioning provisioning = new Provisioning(cluster);
    PrintWriter out = spec.commandLine().getOut();
    List<String> created = provisioning.createMissingTopics();
    created.forEach(topic -> out.println("Created " + topic));
    provisioning.registerSchemas();
    out.printf(
        "%d topics are in place (%d new), each with its schema registered.%n",
        Topics.ALL.size(), created.size());
    return Exit.FINE;
  }
}
