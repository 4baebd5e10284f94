package io.fleetwatch.app.cli;

import io.fleetwatch.app.cluster.Grant;
import io.fleetwatch.app.cluster.PlannedTopic;
import io.fleetwatch.app.cluster.Provisioning;
import io.fleetwatch.app.cluster.TopicPlan;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.text.TextTable;
import io.fleetwatch.schemas.Topics;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "setup",
    description = {
      "Creates the topics and registers the schemas ahead of time.",
      "It is safe to repeat, and may run under a login with more rights than the service has."
    })
final class SetupCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private InstallationOptions installation = new InstallationOptions();

  @Option(
      names = "--print",
      description = "Lists every topic and ACL instead, and connects to nothing.")
  private boolean print;

  @Override
  public Integer call() {
    Config config = installation.config();
    List<PlannedTopic> plan = TopicPlan.all(config);
    PrintWriter out = spec.commandLine().getOut();
    if (print) {
      topics(plan).lines().forEach(out::println);
      out.println();
      acls(config.cluster().topics()).lines().forEach(out::println);
      return Exit.FINE;
    }
    Provisioning provisioning = new Provisioning(installation.cluster(config));
    List<String> created =
        provisioning.createMissingTopics(
            plan, warning -> spec.commandLine().getErr().println("warning: " + warning));
    created.forEach(topic -> out.println("Created " + topic));
    provisioning.registerSchemas();
    out.printf(
        "%d topics are in place (%d new), and %d schemas are registered.%n",
        plan.size(), created.size(), Topics.ALL.size());
    return Exit.FINE;
  }

  private static TextTable topics(List<PlannedTopic> plan) {
    TextTable table =
        new TextTable("<Topic", ">Partitions", ">Replicas", "<Settings", "<If allowed");
    for (PlannedTopic topic : plan) {
      table.row(
          topic.name(),
          Integer.toString(topic.partitions()),
          topic.replicas().map(String::valueOf).orElse("default"),
          pairs(topic.required()),
          pairs(topic.tuning()));
    }
    return table;
  }

  private static TextTable acls(Topics installation) {
    TextTable table = new TextTable("<Resource", "<Pattern", "<Name", "<Operation", "<For");
    for (Grant grant : Grant.neededBy(installation)) {
      table.row(
          grant.resource().resourceType().name(),
          grant.resource().patternType().name(),
          grant.resource().name(),
          grant.operation().name(),
          grant.purpose());
    }
    return table;
  }

  private static String pairs(Map<String, String> settings) {
    return settings.entrySet().stream()
        .map(setting -> setting.getKey() + "=" + setting.getValue())
        .collect(Collectors.joining(" "));
  }
}
